// NumPy's arrays as tensors, and back.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include "python/bindings.h"
#include "tensors/array.h"

namespace mxtc::python {

// A contiguous array and its type, as find_dtype() names it; NumPy itself has no bfloat16.
using TypedArray = std::pair<nb::ndarray<nb::numpy, nb::ro, nb::device::cpu>, std::string>;
using Operand = std::variant<TypedArray, const QuantizedTensor*>;

template <class T>
using NumpyArray = nb::ndarray<nb::numpy, T>;

// These need no GIL. Their results may point into the argument, and must not outlive it.
Array borrow_array(const TypedArray& typed, std::string name);
Tensor borrow_tensor(const Operand& operand);

// A view that keeps `buffer` alive. T is const for one that cannot be written.
template <class T>
NumpyArray<T> to_numpy(const Buffer<std::remove_const_t<T>>& buffer, const Shape& shape) {
  using Owner = Buffer<std::remove_const_t<T>>;
  auto* owner = new Owner(buffer);
  const nb::capsule capsule(owner, [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
  const std::vector<size_t> axes(shape.begin(), shape.end());
  return {owner->data(), axes.size(), axes.data(), capsule};
}

}  // namespace mxtc::python
