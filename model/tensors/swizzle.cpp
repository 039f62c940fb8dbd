#include "tensors/swizzle.h"

namespace mxtc {
namespace {

// Calls copy(plain index, swizzled index) for each scale.
template <class Copy>
void for_each_scale(const ScaleGrid& grid, int64_t matrices, Copy copy) {
  const int64_t tiles_across = ceil_div(grid.columns, 4);
  int64_t plain = 0;
  for (int64_t matrix = 0; matrix < matrices; ++matrix) {
    for (int64_t row = 0; row < grid.rows; ++row) {
      const int64_t start = matrix * grid.swizzled_matrix_size() + row / 128 * tiles_across * 512 +
                            row % 32 * 16 + row % 128 / 32 * 4;
      for (int64_t column = 0; column < grid.columns; ++column) {
        copy(plain++, start + column / 4 * 512 + column % 4);
      }
    }
  }
}

}  // namespace

ScaleGrid::ScaleGrid(const Shape& tensor, const Format& format)
    : tensor(tensor),
      rows(tensor.size() < 2 ? 1 : tensor[tensor.size() - 2]),
      columns(format.scales_per_row(row_length(tensor))) {}

Shape ScaleGrid::plain_shape() const {
  Shape shape(tensor.begin(), tensor.end() - (tensor.empty() ? 0 : 1));
  shape.push_back(columns);
  return shape;
}

Shape ScaleGrid::swizzled_shape() const {
  Shape shape(tensor.begin(), tensor.size() < 2 ? tensor.begin() : tensor.end() - 2);
  shape.push_back(swizzled_matrix_size());
  return shape;
}

Buffer<uint8_t> swizzle_scales(const Buffer<uint8_t>& plain, const ScaleGrid& grid) {
  if (plain.empty()) return plain;
  const int64_t matrices = std::ssize(plain) / grid.rows / grid.columns;
  Buffer<uint8_t> swizzled(matrices * grid.swizzled_matrix_size(), 0);
  for_each_scale(grid, matrices, [&](int64_t from, int64_t to) { swizzled[to] = plain[from]; });
  return swizzled;
}

Buffer<uint8_t> unswizzle_scales(const Buffer<uint8_t>& swizzled, const ScaleGrid& grid) {
  if (swizzled.empty()) return swizzled;
  const int64_t matrices = std::ssize(swizzled) / grid.swizzled_matrix_size();
  Buffer<uint8_t> plain(matrices * grid.rows * grid.columns);
  for_each_scale(grid, matrices, [&](int64_t to, int64_t from) { plain[to] = swizzled[from]; });
  return plain;
}

}  // namespace mxtc
