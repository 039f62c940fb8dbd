#include "cost/fit.h"

#include "cost/least_squares.h"
#include "cost/structure.h"

namespace mxtc {
namespace {

// A gate near a boundary may be counted in either stage, so the stages matter less than their sum.
constexpr double stage_tolerance = 2;

void add_stages(NonNegativeLeastSquares& fit, const ByStage<ByPart>& parts,
                const ByStage<>& measured) {
  ByPart whole{};
  for (size_t stage = 0; stage < parts.size(); ++stage) {
    fit.add(parts[stage], measured[stage], stage_tolerance * measured.total());
    std::ranges::transform(whole, parts[stage], whole.begin(), std::plus());
  }
  fit.add(whole, measured.total(), measured.total());
}

// A stage's delay is that of its longest path, and which one that is depends on the coefficients.
// So this alternates between choosing the paths and fitting them.
ByLevel fit_delays(std::span<const Observation> observations) {
  constexpr int rounds = 20;
  ByLevel delays{};
  delays.fill(1);
  for (int round = 0; round < rounds; ++round) {
    NonNegativeLeastSquares fit(delays.size());
    const auto add_longest = [&](const std::vector<TimingPath>& paths, double measured,
                                 double tolerance) {
      if (paths.empty()) return;
      const auto delay = [&](const TimingPath& path) { return path.levels.dot(delays); };
      fit.add(std::ranges::max(paths, {}, delay).levels, measured, tolerance);
    };
    for (const Observation& each : observations) {
      const std::vector<TimingPath> paths = list_paths(each.design, each.core);
      const double longest = each.cost.delay_ns.largest();
      ByStage<std::vector<TimingPath>> by_stage;
      for (const TimingPath& path : paths) by_stage[path.stage].push_back(path);
      for (size_t stage = 0; stage < by_stage.size(); ++stage) {
        add_longest(by_stage[stage], each.cost.delay_ns[stage], longest);
      }
      add_longest(paths, longest, longest);
    }
    std::ranges::copy(fit.solve(), delays.begin());
  }
  return delays;
}

}  // namespace

void fit_technology(std::span<const Observation> observations, Technology& technology) {
  NonNegativeLeastSquares area(part_names.size());
  NonNegativeLeastSquares energy(part_names.size());
  double leakage_nw = 0;
  double area_ge = 0;
  for (const Observation& each : observations) {
    add_stages(area, count_parts(each.design, each.core, {}).sizes, each.cost.area_ge);
    for (size_t i = 0; i < each.activities.size(); ++i) {
      if (each.cost.energy_pj_per_mac[i].total() <= 0) continue;  // a library with no power data
      add_stages(energy, count_parts(each.design, each.core, each.activities[i]).switching_per_mac,
                 each.cost.energy_pj_per_mac[i]);
    }
    leakage_nw += each.cost.leakage_nw;
    area_ge += each.cost.area_ge.total();
  }
  std::ranges::copy(area.solve(), technology.area_ge.begin());
  std::ranges::copy(energy.solve(), technology.energy_pj.begin());
  technology.delay_ns = fit_delays(observations);
  technology.leakage_nw_per_ge = leakage_nw / area_ge;
}

}  // namespace mxtc
