#include "tensors/transpose.h"

#include "tensors/chunks.h"

namespace mxtc {
namespace {

// Transposes each of the matrices of `rows` x `columns` that `data` holds.
template <class T>
Buffer<T> transpose(const Buffer<T>& data, int64_t rows, int64_t columns) {
  if (data.empty() || rows == 1 || columns == 1) return data;
  constexpr int64_t tile = 16;
  Buffer<T> result(data.size());
  const int64_t strips = ceil_div(columns, tile);
  const int64_t matrices = std::ssize(data) / rows / columns;
  in_chunks(matrices * strips, tile * rows * int64_t{sizeof(T)}, [&](int64_t first, int64_t end) {
    for (int64_t strip = first; strip < end; ++strip) {
      const T* from = data.data() + strip / strips * rows * columns;
      T* to = result.data() + strip / strips * rows * columns;
      const int64_t left = strip % strips * tile;
      for (int64_t top = 0; top < rows; top += tile) {
        for (int64_t column = left; column < std::min(left + tile, columns); ++column) {
          for (int64_t row = top; row < std::min(top + tile, rows); ++row) {
            to[column * rows + row] = from[row * columns + column];
          }
        }
      }
    }
  });
  return result;
}

}  // namespace

template <class T>
Buffer<T> swap_last_axes(const Buffer<T>& data, const Shape& shape) {
  return transpose(data, shape[shape.size() - 2], shape.back());
}

template <class T>
Buffer<T> from_fortran_order(const Buffer<T>& data, const Shape& shape) {
  // The data is row-major with its axes reversed. Each pass brings the innermost axis out in front
  // of those that are still reversed.
  Buffer<T> result = data;
  for (size_t axis = 0; axis + 1 < shape.size(); ++axis) {
    result = transpose(result, element_count(std::span(shape).subspan(axis + 1)), shape[axis]);
  }
  return result;
}

template Buffer<float> swap_last_axes(const Buffer<float>&, const Shape&);
template Buffer<uint8_t> swap_last_axes(const Buffer<uint8_t>&, const Shape&);
template Buffer<float> from_fortran_order(const Buffer<float>&, const Shape&);
template Buffer<uint8_t> from_fortran_order(const Buffer<uint8_t>&, const Shape&);

}  // namespace mxtc
