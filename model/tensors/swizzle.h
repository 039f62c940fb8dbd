// The order in which cuBLAS and CUTLASS take block scales: tiles of 128 rows by 4 scales.
#pragma once

#include "numerics/tensor.h"

namespace mxtc {

enum class ScaleLayout : uint8_t { plain, swizzled };

// The scales of a tensor: a matrix for each of its batches.
struct ScaleGrid {
  ScaleGrid(const Shape& tensor, const Format& format);

  int64_t swizzled_matrix_size() const { return round_up(rows, 128) * round_up(columns, 4); }
  Shape plain_shape() const;
  // The batch axes, and one for each padded matrix.
  Shape swizzled_shape() const;

  Shape tensor;
  int64_t rows;
  int64_t columns;
};

Buffer<uint8_t> swizzle_scales(const Buffer<uint8_t>& plain, const ScaleGrid& grid);
// `swizzled` holds a whole number of matrices.
Buffer<uint8_t> unswizzle_scales(const Buffer<uint8_t>& swizzled, const ScaleGrid& grid);

}  // namespace mxtc
