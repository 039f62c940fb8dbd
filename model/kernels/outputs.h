// What happens to a tile outside the dot unit: c, tensor factors and the output format.
#pragma once

#include "kernels/simd.h"
#include "numerics/gemm.h"

namespace mxtc::kernels {

// A rectangle of one batch's outputs, with its operands.
struct Patch {
  MatrixView a;
  MatrixView b;
  AddendView c;
  float* d = nullptr;
  int64_t d_stride = 0;

  Patch part(int64_t row, int64_t rows, int64_t column, int64_t columns) const;
};

// At most `count` rows from `first`.
MatrixView some_rows(const MatrixView& matrix, int64_t first, int64_t count);

// For a patch of one tile: c where the factors' product is 1, and zero elsewhere.
void load_starts(const Patch& tile, float* starts);
// Adds FP32 accumulators to the outer sums, and clears them.
void promote_floats(float* accumulators, int count, float* outer);
// Turns FP32 results into outputs, spoiling `results`.
void write_outputs(const Patch& tile, const Output& output, float* results);

}  // namespace mxtc::kernels
