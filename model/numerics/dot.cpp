#include "numerics/dot.h"

#include <algorithm>

namespace mxtc {

StepSlicer::StepSlicer(const Design& design)
    : format_(design.a), codes_(design.datapath.lanes), scales_(design.blocks_per_step()) {}

StepSlicer::Slice StepSlicer::slice(const MatrixView& matrix, int64_t row, int64_t step) {
  const int64_t first = step * std::ssize(codes_);
  // Block lengths are powers of two.
  const int64_t first_block =
      format_.has_scales() ? first >> std::countr_zero(static_cast<unsigned>(format_.block)) : 0;
  const Slice whole{matrix.row_codes(row) + first, matrix.row_scales(row) + first_block};
  if (first + std::ssize(codes_) <= matrix.k) return whole;

  std::fill(std::copy_n(whole.codes, matrix.k - first, codes_.begin()), codes_.end(), 0);
  std::fill(std::copy_n(whole.scales, matrix.scales_per_row - first_block, scales_.begin()),
            scales_.end(), unit_scale(format_.scale));
  return {codes_.data(), scales_.data()};
}

ReferenceDot::ReferenceDot(const Design& design)
    : stages_(design), step_(design), a_slicer_(design), b_slicer_(design) {}

float ReferenceDot::output(const MatrixView& a, int64_t i, const MatrixView& b, int64_t j, float c,
                           const Observer& observer) {
  const Design& design = stages_.design();
  const double alpha = factor_product(a.factor(i), b.factor(j));
  const int64_t steps = design.steps(a.k);
  DotState state = start(design, c, alpha);
  DotState before;
  for (int64_t index = 0; index < steps; ++index) {
    const StepSlicer::Slice from_a = a_slicer_.slice(a, i, index);
    const StepSlicer::Slice from_b = b_slicer_.slice(b, j, index);
    const StepOperands operands{from_a.codes, from_b.codes, from_a.scales, from_b.scales};
    if (observer) before = state;
    stages_.run(operands, state.accumulator, step_);
    state.accumulator = step_.stored;
    if (design.promotes_after(index, steps)) promote(state);
    if (observer) observer({index, operands, before, step_, state});
  }
  return finish(design, state, c, alpha);
}

}  // namespace mxtc
