#include "tensors/catalog.h"

#include <algorithm>
#include <cmath>

namespace mxtc {
namespace {

void require_no_problem(const Array& array) {
  if (!array.problem.empty()) throw InputError("{}", array.problem);
}

// Drops trailing axes of 1, with which producers make an array broadcast.
Shape squeezed(Shape shape) {
  while (!shape.empty() && shape.back() == 1) shape.pop_back();
  return shape;
}

void check_scales(const QuantizedArrays& parts, const Format& format) {
  if (parts.scales.has_value() != format.has_scales()) {
    throw InputError("it has {}block scales, so it cannot be {}", parts.scales ? "" : "no ",
                     to_string(format));
  }
  if (!parts.scales) return;
  const Array& scales = *parts.scales;
  if (scales.dtype.bits != 8 || scales.dtype.kind == Dtype::Kind::text) {
    throw InputError("'{}' must hold bytes, not {}", scales.name, scales.dtype.name);
  }
  const ScaleGrid grid(parts.shape, format);
  const bool swizzled_size = scales.count() == element_count(grid.swizzled_shape());
  if (parts.layout == ScaleLayout::swizzled) {
    if (swizzled_size) return;
    throw InputError("'{}' is {}, but the swizzled scales of {} {} take {} bytes", scales.name,
                     to_string(scales.shape), to_string(format), to_string(parts.shape),
                     element_count(grid.swizzled_shape()));
  }
  if (squeezed(scales.shape) != squeezed(grid.plain_shape())) {
    throw InputError("'{}' is {}, but the scales of {} {} must be {}{}", scales.name,
                     to_string(scales.shape), to_string(format), to_string(parts.shape),
                     to_string(grid.plain_shape()),
                     swizzled_size ? "; if they are swizzled, say so (see --help)" : "");
  }
}

Bytes read_scales(const QuantizedArrays& parts, const Format& format, const RowRange& rows) {
  if (parts.layout == ScaleLayout::plain || rows.count == 0) return read_bytes(*parts.scales, rows);
  // A range is whole matrices, or lies within one.
  const ScaleGrid grid(parts.shape, format);
  const RowRange matrices{rows.first / grid.rows, ceil_div(rows.count, grid.rows),
                          rows.total / grid.rows};
  return unswizzle_scales(read_bytes(*parts.scales, matrices), grid)
      .slice(rows.first % grid.rows * grid.columns, rows.count * grid.columns);
}

Bytes read_codes(const QuantizedArrays& parts, const Format& format, const RowRange& rows) {
  const int64_t k = row_length(parts.shape);
  if (k * parts.stored_bits % 8 != 0) {  // rows share bytes
    return unpacked(read_bytes(parts.elements), parts.stored_bits)
        .slice(rows.first * k, rows.count * k);
  }
  Bytes codes = unpacked(read_bytes(parts.elements, rows), parts.stored_bits);
  if (format.element.bits() < parts.stored_bits) {
    uint8_t largest = 0;
    for (const uint8_t code : codes) largest = std::max(largest, code);
    if (largest >> format.element.bits() != 0) {
      throw InputError("it holds the code {}, but the codes of {} have {} bits", largest,
                       to_string(format), format.element.bits());
    }
  }
  return codes;
}

QuantizedTensor read_quantized(const QuantizedArrays& parts, const Format& format,
                               const RowRange& rows) {
  QuantizedTensor tensor;
  tensor.format = format;
  tensor.codes = read_codes(parts, format, rows);
  if (parts.scales) tensor.scales = read_scales(parts, format, rows);
  if (parts.factor) parts.factor->apply(tensor, rows);
  return tensor;
}

}  // namespace

CatalogEntry plain_entry(const Array& array) {
  return {[array](ScaleLayout) {
    require_no_problem(array);
    if (array.dtype.kind == Dtype::Kind::other) {
      return unsupported_tensor(array,
                                fmt::format("the type {} is not supported", array.dtype.name));
    }
    return StoredTensor{array.shape, array.dtype.name, array.bytes(),
                        [array](const Format&, const RowRange& rows) {
                          return FloatTensor{{}, read_floats(array, rows)};
                        }};
  }};
}

StoredTensor unsupported_tensor(const Array& array, std::string cause) {
  return {array.shape, array.dtype.name, array.bytes(), nullptr, std::move(cause)};
}

void FactorArray::check(const Shape& shape) const {
  in_context(array.name, [&] { require_no_problem(array); });
  if (array.dtype.kind == Dtype::Kind::other) {
    throw InputError("'{}' is {}, but a factor must be a float", array.name, array.dtype.name);
  }
  const Shape axes = squeezed(array.shape);
  if (!axes.empty() &&
      (axes.size() >= shape.size() || !std::equal(axes.begin(), axes.end(), shape.begin()))) {
    throw InputError("'{}' is {}, but a factor of {} must be one number, or one for each row",
                     array.name, to_string(array.shape), to_string(shape));
  }
}

void FactorArray::apply(QuantizedTensor& tensor, const RowRange& rows) const {
  const Buffer<float> stored = in_context(array.name, [&] { return read_floats(array); });
  // Each stored factor covers a run of rows.
  const int64_t run = stored.empty() ? 1 : std::max<int64_t>(rows.total / std::ssize(stored), 1);
  tensor.factor_per_row =
      stored.empty() || rows.count > run || (rows.count == 0 && stored.size() > 1);
  tensor.factors = Buffer<float>(tensor.factor_per_row ? rows.count : 1);
  for (int64_t row = 0; row < std::ssize(tensor.factors); ++row) {
    const float given = stored[(rows.first + row) / run];
    const float factor = tensor.factors[row] = divides ? 1 / given : given;
    if (!std::isfinite(factor) || factor <= 0) {
      throw InputError("'{}' holds {}, but a factor must be finite and positive", array.name,
                       given);
    }
    if (!tensor.format.has_factor() && factor != 1) {
      throw InputError("'{}' holds {}, but {} has no tensor factor", array.name, given,
                       to_string(tensor.format));
    }
  }
  if (!tensor.format.has_factor()) {
    tensor.factors = {};
    tensor.factor_per_row = false;
  }
}

void QuantizedArrays::require_readable() const {
  require_no_problem(elements);
  if (scales) in_context(scales->name, [&] { require_no_problem(*scales); });
}

StoredTensor QuantizedArrays::describe(const Format& format) const {
  check_scales(*this, format);
  return describe(to_string(format), [format](const Format&) { return format; });
}

StoredTensor QuantizedArrays::describe(std::string type,
                                       std::function<Format(const Format&)> choose) const {
  if (factor) factor->check(shape);
  const int64_t bytes =
      elements.bytes() + (scales ? scales->bytes() : 0) + (factor ? factor->array.bytes() : 0);
  return {shape, std::move(type), bytes,
          [parts = *this, choose = std::move(choose)](const Format& assumed, const RowRange& rows) {
            const Format format = choose(assumed);
            check_scales(parts, format);
            return read_quantized(parts, format, rows);
          }};
}

}  // namespace mxtc
