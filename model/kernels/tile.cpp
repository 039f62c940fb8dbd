#include "kernels/tile.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "numerics/dot.h"

namespace mxtc::kernels {
namespace {

constexpr float nan = std::numeric_limits<float>::quiet_NaN();

void run_reference(const Design& design, const Patch& patch) {
  ReferenceDot dot(design);
  for (int64_t i = 0; i < patch.a.rows; ++i) {
    for (int64_t j = 0; j < patch.b.rows; ++j) {
      patch.d.at(i, j) = dot.output(patch.a, i, patch.b, j, patch.c.at(i, j));
    }
  }
}

}  // namespace

void Tile::start(const Scheme& scheme, const Patch& patch, const PanelRanges& a,
                 const PanelRanges& b) {
  scheme_ = &scheme;
  patch_ = patch;
  load_starts(patch, outer_.reserve(count()));
  std::optional<Range> c;
  if (patch.c.values != nullptr && !scheme.design.promotes()) {
    c = find_exponents({outer_.data(), static_cast<size_t>(count())});
  }
  method_ = choose_method(scheme, patch.a.k, a, b, c);
  if (path() == GemmPath::reference) return;
  if (path() != GemmPath::fused) start_accumulators();
  if (path() == GemmPath::fused_floats) {
    std::copy_n(accumulators_.high, count(), floats_.reserve(count()));
  } else if (has_float_accumulators()) {
    std::fill_n(floats_.reserve(count()), count(), 0.0F);
  }
  if ((a.nan_rows | b.nan_rows) != 0) mark_nans(a.nan_rows, b.nan_rows);
}

void Tile::start_accumulators() {
  const Design& design = scheme_->design;
  const int size = count() * (method_.wide ? 2 : 1);
  double* values = doubles_.reserve(size);
  std::fill_n(values, size, 0.0);
  accumulators_ = {values, method_.wide ? values + count() : nullptr, count()};
  if (patch_.c.values == nullptr || design.promotes()) return;

  // A special c waits in the outer sum, unless an overflow could meet it in the accumulator.
  const Accumulator& accumulator = design.accumulator;
  const bool fixed = accumulator.kind == AccumulatorKind::fixed;
  const bool keeps_infinity =
      !fixed && method_.overflows && accumulator.overflow == Overflow::infinity;
  float* outer = outer_.data();
  for (int at = 0; at < accumulators_.count; ++at) {
    const float c = outer[at];
    const bool waits = !std::isfinite(c) && (std::isnan(c) || !keeps_infinity);
    values[at] = waits ? 0 : c;
    outer[at] = !waits ? 0 : fixed ? nan : c;
  }
  store();
}

void Tile::mark_nans(uint32_t rows, uint32_t columns) {
  const int width = scheme_->simd.width;
  for (int at = 0; at < count(); ++at) {
    if (((rows >> at / width | columns >> at % width) & 1) != 0) outer_.data()[at] = nan;
  }
}

unsigned Tile::forms() const {
  const unsigned exponents = method_.aligns ? Panel::as_exponents : 0U;
  switch (path()) {
    case GemmPath::fused: return Panel::as_integers | Panel::as_float_scales;
    case GemmPath::integers: return Panel::as_integers | Panel::as_double_scales | exponents;
    case GemmPath::fused_floats:
    case GemmPath::floats: return Panel::as_floats | exponents;
    default: return Panel::as_doubles | exponents;
  }
}

void Tile::advance(Panel& a, Panel& b) {
  if (path() == GemmPath::reference) return;
  a.pack(*scheme_, Side::a, forms());
  b.pack(*scheme_, Side::b,
         forms() | (path() == GemmPath::integers ? Panel::as_interleaved_integers : 0U));
  const int period = scheme_->design.accumulator.promote_every;
  if (a.first + a.length >= patch_.a.k) patch_.prefetch_outputs();
  if (period == 0) return run({*scheme_, a, b, rows(), 0, a.length});

  int64_t promotion = period - a.first % period;
  for (int first = 0; first < a.length; promotion += period) {
    const auto last = static_cast<int>(std::min<int64_t>(promotion, a.length));
    run({*scheme_, a, b, rows(), first, last});
    if (last == promotion) promote_accumulators();
    first = last;
  }
}

// Bounds seldom rule out an overflow of a narrow accumulator, yet most never have one. So this goes
// ahead in short runs, takes back the first that overflows, and returns where it stopped.
int Tile::run_plainly(const Stretch& stretch) {
  constexpr int run_length = 512;
  double before[max_width * max_width];
  Stretch part = stretch;
  while (method_.rounds_plainly && part.first < stretch.last) {
    if (method_.overflows) {
      part.last = std::min(part.first + run_length, stretch.last);
      std::copy_n(accumulators_.high, count(), before);
    }
    if (accumulate_integers(part, method_.overflows, accumulators_.high)) {
      part.first = part.last;
    } else {
      std::copy_n(before, count(), accumulators_.high);
      method_.rounds_plainly = false;
    }
  }
  return part.first;
}

void Tile::run(Stretch stretch) {
  if (path() == GemmPath::fused) {
    return accumulate_fused(stretch, has_float_accumulators() ? floats_.data() : outer_.data());
  }
  if (path() == GemmPath::fused_floats) return accumulate_fused_floats(stretch, floats_.data());
  if (path() == GemmPath::integers && !method_.aligns) stretch.first = run_plainly(stretch);
  if (method_.adds_in_place && !method_.aligns && !method_.stores) {
    return add_terms(stretch, nullptr, accumulators_);
  }
  run_steps(stretch);
}

void Tile::run_steps(const Stretch& stretch) {
  alignas(64) double units[max_width * max_width];
  alignas(64) double high[max_width * max_width];
  alignas(64) double low[max_width * max_width];
  const Numbers apart{high, path() == GemmPath::split_doubles ? low : nullptr, count()};
  if (!method_.adds_in_place) std::fill_n(high, count(), 0.0);
  for (Stretch step = stretch; step.first < stretch.last; step.first = step.last) {
    step.last = step.first + scheme_->design.datapath.lanes;
    if (method_.aligns) align(step, accumulators_.high, units);
    add_terms(step, method_.aligns ? units : nullptr,
              method_.adds_in_place ? accumulators_ : apart);
    if (!method_.adds_in_place) add_sums(apart, accumulators_);
    store();
  }
}

void Tile::add_terms(const Stretch& step, const double* units, const Numbers& sums) const {
  switch (path()) {
    case GemmPath::integers: return add_integer_terms(step, units, sums.high);
    case GemmPath::floats: return add_float_terms(step, units, method_.product_top, sums.high);
    case GemmPath::doubles: return add_double_terms(step, units, sums.high);
    default: return split_double_terms(step, units, method_.sum_split, sums.high, sums.low);
  }
}

void Tile::store() {
  // A wide accumulator has to be parted afresh even when nothing is rounded.
  if (method_.stores || method_.wide)
    store_sums(scheme_->design.accumulator, method_, accumulators_);
}

void Tile::promote_accumulators() {
  if (has_float_accumulators()) {
    promote_floats(floats_.data(), count(), outer_.data());
  } else if (path() != GemmPath::fused) {
    promote(scheme_->design.accumulator.kind, accumulators_, outer_.data());
  }
}

void Tile::finish() {
  if (path() == GemmPath::reference) return run_reference(scheme_->design, patch_);
  promote_accumulators();
  write_outputs(patch_, scheme_->design.output, outer_.data());
}

}  // namespace mxtc::kernels
