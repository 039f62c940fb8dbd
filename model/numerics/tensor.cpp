#include "numerics/tensor.h"

#include <fmt/format.h>

#include "numerics/error.h"

namespace mxtc {

int64_t element_count(std::span<const int64_t> shape) {
  // Leaves room to turn a count into bytes or bits.
  constexpr int64_t limit = int64_t{1} << 56;
  int64_t count = 1;
  for (const int64_t axis : shape) {
    if (axis < 0 || __builtin_mul_overflow(count, axis, &count) || count > limit) {
      throw InputError("a tensor cannot have the shape [{}]", fmt::join(shape, ", "));
    }
  }
  return count;
}

int64_t row_length(const Shape& shape) { return shape.empty() ? 1 : shape.back(); }

int64_t row_count(const Shape& shape) {
  return shape.empty() ? 1 : element_count({shape.data(), shape.size() - 1});
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

const Shape& shape_of(const Tensor& tensor) {
  return std::visit([](const auto& each) -> const Shape& { return each.shape; }, tensor);
}

}  // namespace mxtc
