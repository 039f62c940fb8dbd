#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "kernels/gemm.h"
#include "sweep/outcome.h"

namespace mxtc {
namespace {

std::optional<Format> format_if_arrived(const QuantizedTensor& operand,
                                        const std::optional<Tensor>& original) {
  return original ? std::nullopt : std::optional(operand.format);
}

// An overflow that leaves no infinity shows as a difference from the other overflow mode.
int64_t count_clipped(const PreparedGemm& operands, Design design, const FloatTensor& d) {
  Accumulator& accumulator = design.accumulator;
  accumulator.overflow = accumulator.overflow == Overflow::wrap       ? Overflow::saturate
                         : accumulator.kind == AccumulatorKind::fixed ? Overflow::wrap
                                                                      : Overflow::infinity;
  const FloatTensor other = fast_gemm(operands.on(design));
  int64_t count = 0;
  for (size_t i = 0; i < d.values.size(); ++i) {
    count +=
        std::bit_cast<uint32_t>(d.values[i]) != std::bit_cast<uint32_t>(other.values[i]) ? 1 : 0;
  }
  return count;
}

}  // namespace

bool Outcome::overflows() const {
  const bool became_infinite = accuracy.accumulation && accuracy.accumulation->db == -HUGE_VAL &&
                               accuracy.nan_outputs + accuracy.infinite_outputs != 0;
  return became_infinite || clipped_outputs != 0 || events.overflows > 0;
}

Judge::Judge(const PreparedGemm& operands, const Config& config, bool all_outputs)
    : operands_(operands),
      baseline_(make_baseline(operands.on(config.design), operands.a_original, operands.b_original,
                              all_outputs)),
      assumed_(assume_error(baseline_, format_if_arrived(operands.a, operands.a_original),
                            format_if_arrived(operands.b, operands.b_original), config.rules)) {
  for (const double product : baseline_.quantized) {
    if (std::isfinite(product)) largest_product_ = std::max(largest_product_, std::abs(product));
  }
}

// Where the dot product is largest, before tensor factors, by the operands' default design.
int64_t Judge::largest_output(const Design& design) {
  if (largest_output_) return *largest_output_;
  Design wide{design.a, design.b, {}, {}, {}};
  wide.datapath.group = wide.lanes_per_block();
  PreparedGemm unscaled{operands_.a, operands_.b, {}, {}};
  unscaled.a.factors = unscaled.b.factors = {};
  const FloatTensor d = fast_gemm(unscaled.on(wide));
  const auto size = [](float value) { return std::isnan(value) ? 0 : std::abs(value); };
  const float* found = std::max_element(d.values.begin(), d.values.end(),
                                        [&](float a, float b) { return size(a) < size(b); });
  return largest_output_.emplace(found - d.values.begin());
}

Outcome Judge::operator()(const Design& design) {
  const Gemm gemm = operands_.on(design);
  const FloatTensor d = fast_gemm(gemm);
  Outcome outcome{measure_accuracy(baseline_, d, design.output),
                  count_events(gemm, baseline_.sample),
                  measure_loss(baseline_, assumed_, d, design.output)};
  const bool holds_the_product =
      !design.promotes() && operands_.a.factors.empty() && operands_.b.factors.empty();
  outcome.peak = std::max(outcome.events.largest_sum, holds_the_product ? largest_product_ : 0);
  const bool can_clip = design.accumulator.kind != AccumulatorKind::exact &&
                        design.accumulator.overflow != Overflow::infinity;
  if (can_clip && outcome.is_complete()) {
    outcome.clipped_outputs = count_clipped(operands_, design, d);
  } else if (can_clip) {
    const EventCounts events = count_events_at(gemm, largest_output(design));
    outcome.clipped_outputs = events.overflows > 0 ? 1 : 0;
    outcome.peak = std::max(outcome.peak, events.largest_sum);
  }
  outcome.digest = XXH3_64bits(d.values.data(), d.values.size() * sizeof(float));
  return outcome;
}

}  // namespace mxtc
