#include "analysis/exact_products.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "kernels/compensated_dot.h"
#include "kernels/dot_tile.h"
#include "numerics/gemm.h"

namespace mxtc {
namespace {

// The operand's row that a batch of the output starts from.
int64_t first_row(const ExactRows& operand, const OutputSample& sample, int64_t batch) {
  const Shape& shape = operand.shape();
  return source_batch(sample.shape, shape, batch) * shape[shape.size() - 2];
}

void multiply_band(const ExactRows& a, const ExactRows& b, const OutputSample& sample,
                   const Band& band, double* products) {
  const int64_t length = a.padded_length();
  const int64_t a_first = first_row(a, sample, band.batch) + band.first_row;
  const int64_t b_first = first_row(b, sample, band.batch);
  Buffer<double> a_rows(band.rows * length);
  for (int64_t i = 0; i < band.rows; ++i)
    a.decode(a_first + i, 0, {a_rows.data() + i * length, static_cast<size_t>(length)});
  using Range = tbb::blocked_range<size_t>;
  tbb::parallel_for(Range(0, band.columns.size(), 64), [&](const Range& part) {
    Buffer<double> b_row(length);
    for (size_t j = part.begin(); j < part.end(); ++j) {
      b.decode(b_first + band.columns[j], 0, b_row);
      for (int64_t i = 0; i < band.rows; ++i) {
        products[band.offset + j * band.rows + i] =
            a.factor(a_first + i) * b.factor(b_first + band.columns[j]) *
            compensated_dot(a_rows.data() + i * length, b_row.data(), length);
      }
    }
  });
}

// `sample` has every output, so its bands and their columns are in order.
void multiply_tile(const ExactRows& a, const ExactRows& b, const OutputSample& sample,
                   int64_t batch, int64_t top, int64_t left, double* products) {
  const auto rows = static_cast<int>(std::min<int64_t>(dot_tile_side, sample.m() - top));
  const auto columns = static_cast<int>(std::min<int64_t>(dot_tile_side, sample.n() - left));
  const int64_t a_first = first_row(a, sample, batch) + top;
  const int64_t b_first = first_row(b, sample, batch) + left;
  Buffer<double> a_panel(round_up(rows, 4) * dot_tile_depth, 0);
  Buffer<double> b_panel(round_up(columns, 4) * dot_tile_depth, 0);
  Buffer<double> sums(round_up(rows, 4) * dot_tile_side, 0);
  for (int64_t k = 0; k < row_length(a.shape()); k += dot_tile_depth) {
    for (int i = 0; i < rows; ++i)
      a.decode(a_first + i, k, {&a_panel[i * dot_tile_depth], dot_tile_depth});
    for (int j = 0; j < columns; ++j)
      b.decode(b_first + j, k, {&b_panel[j * dot_tile_depth], dot_tile_depth});
    add_dot_tile(a_panel.data(), rows, b_panel.data(), columns, sums.data());
  }
  for (int i = 0; i < rows; ++i) {
    const Band& band =
        sample.bands[batch * ceil_div(sample.m(), band_rows) + (top + i) / band_rows];
    for (int j = 0; j < columns; ++j) {
      products[band.offset + (left + j) * band.rows + (top + i) % band_rows] =
          a.factor(a_first + i) * b.factor(b_first + j) * sums[i * dot_tile_side + j];
    }
  }
}

}  // namespace

std::vector<double> exact_products(const ExactRows& a, const ExactRows& b,
                                   const OutputSample& sample) {
  std::vector<double> products(sample.size);
  if (!sample.is_complete() || sample.size <= most_outputs_unsampled) {
    tbb::parallel_for(size_t{0}, sample.bands.size(), [&](size_t band) {
      multiply_band(a, b, sample, sample.bands[band], products.data());
    });
    return products;
  }
  const int64_t down = ceil_div(sample.m(), dot_tile_side);
  const int64_t across = ceil_div(sample.n(), dot_tile_side);
  tbb::parallel_for(
      int64_t{0}, sample.size / sample.m() / sample.n() * down * across, [&](int64_t tile) {
        multiply_tile(a, b, sample, tile / across / down, tile / across % down * dot_tile_side,
                      tile % across * dot_tile_side, products.data());
      });
  return products;
}

}  // namespace mxtc
