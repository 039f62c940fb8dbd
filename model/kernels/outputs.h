// What happens to a tile outside the dot unit: c, tensor factors and the output format.
#pragma once

#include "kernels/simd.h"
#include "numerics/gemm.h"

namespace mxtc::kernels {

struct OutputView {
  float* values = nullptr;
  int64_t row_stride = 0;
  int64_t column_stride = 1;

  float& at(int64_t i, int64_t j) const { return values[i * row_stride + j * column_stride]; }
};

// A rectangle of one batch's outputs, with its operands.
struct Patch {
  MatrixView a;
  MatrixView b;
  AddendView c;
  OutputView d;

  Patch part(int64_t row, int64_t rows, int64_t column, int64_t columns) const;
  // The same outputs, as B * A^T.
  Patch transposed() const {
    return {
        b, a, {c.values, c.column_stride, c.row_stride}, {d.values, d.column_stride, d.row_stride}};
  }
  // For one tile, whose rows are too far apart for the hardware to foresee.
  void prefetch_outputs() const {
    for (int64_t row = 0; row < a.rows; ++row) {
      __builtin_prefetch(&d.at(row, 0), 1, 2);
      __builtin_prefetch(&d.at(row, b.rows - 1), 1, 2);
    }
  }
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
