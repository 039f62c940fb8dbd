// A tile of dot products in double precision, for when every output of a large GEMM is compared.
#pragma once

namespace mxtc {

constexpr int dot_tile_side = 128;
constexpr int dot_tile_depth = 256;

// sums[i * dot_tile_side + j] += row i of `a` times row j of `b`. Rows are dot_tile_depth long,
// and their counts are rounded up to multiples of four.
void add_dot_tile(const double* a, int a_rows, const double* b, int b_rows, double* sums);

}  // namespace mxtc
