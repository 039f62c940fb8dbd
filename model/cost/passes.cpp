#include "cost/passes.h"

#include <algorithm>
#include <random>

#include "kernels/quantize.h"
#include "numerics/widths.h"
#include "workload/generator.h"

namespace mxtc {
namespace {

// Copies in pieces that are whole steps and whole blocks; a short last piece is padded.
QuantizedTensor excerpt(const MatrixView& matrix, const Format& format, int lanes,
                        int64_t first_row, int rows, uint64_t place) {
  const int64_t k = int64_t{lanes} * steps_per_pass;
  const int64_t piece = std::max(lanes, format.block);
  const int64_t pieces = ceil_div(matrix.k, piece);
  const int64_t scales = format.scales_per_row(k);
  const auto first_piece =
      static_cast<int64_t>(place % std::max<int64_t>(pieces - k / piece + 1, 1));
  QuantizedTensor copy{format,
                       {rows, k},
                       Buffer<uint8_t>(rows * k, 0),
                       Buffer<uint8_t>(rows * scales, unit_scale(format.scale)),
                       {}};
  for (int row = 0; row < rows; ++row) {
    for (int64_t to = 0; to < k; to += piece) {
      const int64_t index = first_piece + to / piece;
      const int64_t source = (first_row + row + index / pieces * rows) % matrix.rows;
      const int64_t from = index % pieces * piece;
      const int64_t count = std::min({piece, matrix.k - from, k - to});
      std::copy_n(matrix.row_codes(source) + from, count, &copy.codes[row * k + to]);
      std::copy_n(matrix.row_scales(source) + format.scales_per_row(from),
                  format.scales_per_row(count),
                  copy.scales.data() + row * scales + format.scales_per_row(to));
    }
  }
  return copy;
}

}  // namespace

void draw_passes(const Gemm& gemm, Grid grid, int count, Passes& passes) {
  const Design& design = gemm.design();
  const int lanes = design.datapath.lanes;
  const int columns = grid.columns * derive_widths(design).interleave;
  std::mt19937_64 random(passes.size());
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  for (int i = 0; i < count; ++i) {
    const int64_t batch = below(gemm.batches());
    const int64_t row = below(gemm.m());
    const int64_t column = below(gemm.n());
    const uint64_t place = random();
    passes.emplace_back(design, excerpt(gemm.a(batch), design.a, lanes, row, grid.rows, place),
                        excerpt(gemm.b(batch), design.b, lanes, column, columns, place));
  }
}

Passes standard_passes(const Config& config, StandardData data, Grid grid, int count) {
  using enum StandardData;
  const Design& design = config.design;
  const int lanes = design.datapath.lanes;
  const int columns = grid.columns * derive_widths(design).interleave;
  const auto operand = [&](const Format& format, uint64_t seed, int64_t rows) {
    const Generator generator{
        .distribution = data == same_sign ? Distribution::same_sign : Distribution::normal,
        .seed = seed,
        .sparsity = data == zeros    ? 1
                    : data == sparse ? 0.5
                                     : 0};
    const Shape shape{rows * count, std::max(lanes * steps_per_pass, format.block)};
    return quantize(generate(generator, shape), format, config.rules).tensor;
  };
  const QuantizedTensor a = operand(design.a, 1, grid.rows);
  const QuantizedTensor b = operand(design.b, 2, columns);
  Passes passes;
  for (int64_t i = 0; i < count; ++i) {
    passes.emplace_back(
        design, excerpt(view_rows(a, i * grid.rows, grid.rows), design.a, lanes, 0, grid.rows, 0),
        excerpt(view_rows(b, i * columns, columns), design.b, lanes, 0, columns, 0));
  }
  return passes;
}

std::vector<Passes> all_standard_passes(const Config& config, Grid grid, int count) {
  std::vector<Passes> all;
  for (size_t data = 0; data < standard_data_names.size(); ++data) {
    all.push_back(standard_passes(config, static_cast<StandardData>(data), grid, count));
  }
  return all;
}

}  // namespace mxtc
