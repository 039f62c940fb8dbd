#include "python/arrays.h"

#include "numerics/error.h"

namespace mxtc::python {
namespace {

// Whether the items lie side by side, with the last axis or else the first running fastest.
bool is_dense(const TypedArray::first_type& array, bool last_axis_fastest) {
  int64_t stride = 1;
  for (size_t i = 0; i < array.ndim(); ++i) {
    const size_t axis = last_axis_fastest ? array.ndim() - 1 - i : i;
    if (array.shape(axis) > 1 && array.stride(axis) != stride) return array.size() == 0;
    stride *= static_cast<int64_t>(array.shape(axis));
  }
  return true;
}

}  // namespace

Array borrow_array(const TypedArray& typed, std::string name) {
  const auto& [source, type] = typed;
  Array array;
  array.name = std::move(name);
  array.dtype = find_dtype(type);
  array.shape.assign(source.shape_ptr(), source.shape_ptr() + source.ndim());
  require_legal_shape(array.shape);
  array.fortran_order = !is_dense(source, true);
  if (array.dtype.bits != source.dtype().bits ||
      (array.fortran_order && !is_dense(source, false))) {
    throw InputError("{} is not a contiguous array of {}", array.name, type);
  }
  array.read = [data = static_cast<const uint8_t*>(source.data())](int64_t offset, int64_t size) {
    return Bytes({}, data + offset, size);
  };
  return array;
}

Tensor borrow_tensor(const Operand& operand) {
  if (const auto* quantized = std::get_if<const QuantizedTensor*>(&operand)) return **quantized;
  Array array = borrow_array(std::get<TypedArray>(operand), "the tensor");
  Buffer<float> values = read_floats(array);
  return FloatTensor{std::move(array.shape), std::move(values)};
}

}  // namespace mxtc::python
