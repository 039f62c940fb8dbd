#include "analysis/event_counts.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <random>

#include "numerics/dot.h"
#include "numerics/events.h"

namespace mxtc {
namespace {

// In products: a GEMM up to the first is counted in full, which takes a few milliseconds. The
// sample of a larger one grows with it, from the second to the first.
constexpr int64_t most_products = 1 << 20;
constexpr int64_t least_products = 1 << 17;
constexpr int64_t least_outputs = 32;

struct Pick {
  int64_t row;  // through the batches
  int64_t first_column;
  int64_t columns;
  double weight;
};

// Rows at even intervals of their cumulative share, so that a massive one cannot be missed.
std::vector<Pick> draw_outputs(const OutputSample& sample, int64_t count) {
  const std::vector<double> shares = sample.row_shares();
  const double interval = 1 / static_cast<double>(count);
  std::mt19937_64 random(1);
  std::vector<Pick> picks;
  double position = -interval / 2;
  for (int64_t row = 0; row < std::ssize(shares); ++row) {
    for (position += shares[row]; position > 0; position -= interval) {
      picks.push_back({row, static_cast<int64_t>(random() % sample.n()), 1,
                       static_cast<double>(sample.n()) * interval / shares[row]});
    }
  }
  // The weights add up to the outputs, so that an event in every step is counted exactly.
  double sum = 0;
  for (const Pick& pick : picks) sum += pick.weight;
  for (Pick& pick : picks) pick.weight *= static_cast<double>(element_count(sample.shape)) / sum;
  return picks;
}

EventCounts count_pick(const Gemm& gemm, const Pick& pick, ReferenceDot& dot) {
  EventCounts counts;
  const ReferenceDot::Observer tally = [&](const StepView& view) {
    const StepEvents events = find_events(dot.stages(), view.before.accumulator, view.step);
    counts.zero_products += events.zero_products;
    counts.lost_terms += events.lost_terms;
    counts.overflows += events.overflow;
    counts.underflows += events.underflow;
    counts.swamped_steps += events.swamped;
    counts.largest_sum = std::max(counts.largest_sum, view.step.sum.value.abs().to_double());
  };
  const int64_t batch = pick.row / gemm.m();
  const int64_t i = pick.row % gemm.m();
  for (int64_t j = pick.first_column; j < pick.first_column + pick.columns; ++j) {
    dot.output(gemm.a(batch), i, gemm.b(batch), j, gemm.c(batch).at(i, j), tally);
  }
  const int64_t padding = round_up(gemm.k(), gemm.design().datapath.lanes) - gemm.k();
  counts.zero_products -= static_cast<double>(padding * pick.columns);
  return counts;
}

}  // namespace

void EventCounts::add(const EventCounts& other, double times) {
  zero_products += times * other.zero_products;
  lost_terms += times * other.lost_terms;
  overflows += times * other.overflows;
  underflows += times * other.underflows;
  swamped_steps += times * other.swamped_steps;
  largest_sum = std::max(largest_sum, other.largest_sum);
  estimated |= other.estimated;
}

EventCounts count_events_at(const Gemm& gemm, int64_t output) {
  ReferenceDot dot(gemm.design());
  return count_pick(gemm, {output / gemm.n(), output % gemm.n(), 1, 1}, dot);
}

EventCounts count_events(const Gemm& gemm, const OutputSample& sample) {
  EventCounts total;
  const int64_t outputs = element_count(sample.shape);
  if (outputs == 0 || gemm.k() == 0) return total;
  const int64_t lanes = gemm.design().datapath.lanes;
  // A step costs about as much as sixteen products, however few lanes it has.
  const int64_t cost = gemm.design().steps(gemm.k()) * std::max<int64_t>(lanes, 16);
  total.estimated = outputs > std::max(least_outputs, most_products / cost);
  const int64_t affordable = std::max(
      least_outputs, std::clamp(outputs / 8192, least_products / cost, most_products / cost));
  std::vector<Pick> picks;
  if (total.estimated) {
    picks = draw_outputs(sample, affordable);
  } else {
    for (int64_t row = 0; row < outputs / gemm.n(); ++row) picks.push_back({row, 0, gemm.n(), 1});
  }

  std::vector<EventCounts> counts(picks.size());
  using Range = tbb::blocked_range<size_t>;
  tbb::parallel_for(Range(0, picks.size()), [&](const Range& part) {
    ReferenceDot dot(gemm.design());
    for (size_t i = part.begin(); i < part.end(); ++i) counts[i] = count_pick(gemm, picks[i], dot);
  });
  for (size_t i = 0; i < picks.size(); ++i) total.add(counts[i], picks[i].weight);
  return total;
}

}  // namespace mxtc
