#include "cost/model.h"

#include <cmath>

#include "cost/structure.h"
#include "numerics/error.h"

namespace mxtc {

Cost estimate_cost(const Technology& technology, const Design& design, std::optional<Grid> core,
                   std::span<const Activity> activities) {
  Cost cost;
  const ByStage<ByPart> sizes = count_parts(design, core, {}).sizes;
  for (size_t stage = 0; stage < sizes.size(); ++stage) {
    cost.area_ge[stage] = sizes[stage].dot(technology.area_ge);
  }
  cost.leakage_nw = cost.area_ge.total() * technology.leakage_nw_per_ge;
  for (const TimingPath& path : list_paths(design, core)) {
    double& delay = cost.delay_ns[path.stage];
    delay = std::max(delay, path.levels.dot(technology.delay_ns));
  }
  for (const Activity& activity : activities) {
    const ByStage<ByPart> switching = count_parts(design, core, activity).switching_per_mac;
    ByStage<>& energy = cost.energy_pj_per_mac.emplace_back();
    for (size_t stage = 0; stage < energy.size(); ++stage) {
      energy[stage] = switching[stage].dot(technology.energy_pj);
    }
  }
  return cost;
}

CostModel::CostModel(const Config& config)
    : config_(config),
      technology_(load_technology(config.technology)),
      core_(estimate_cost(*technology_, config.design, grid())) {
  if (core_.delay_ns.largest() <= 0) {
    throw InputError("technology {} gives this design no delay, so no clock", config.technology);
  }
}

double CostModel::area_ge() const { return std::round(core_.area_ge.total()); }

double CostModel::fastest_mhz() const { return 1000 / core_.delay_ns.largest(); }

double CostModel::clock_mhz() const { return config_.array.clock_mhz.value_or(fastest_mhz()); }

double CostModel::scratchpad_pj_per_byte() const {
  const MemoryCosts& memory = technology_->memory;
  const double mebibytes = static_cast<double>(config_.memory.scratchpad_kib) / 1024;
  return memory.scratchpad_pj_per_byte * std::pow(mebibytes, memory.scratchpad_size_exponent);
}

Energy CostModel::energy(const WorkCounts& work, const Activity& activity) const {
  const auto real = [](int64_t count) { return static_cast<double>(count); };
  const ByStage<> per_mac =
      estimate_cost(*technology_, config_.design, grid(), {&activity, 1}).energy_pj_per_mac.front();
  const double lane_steps = real(work.accumulates) * config_.design.datapath.lanes;
  const double microseconds = real(work.cycles) / clock_mhz();
  using enum Stage;
  return {{per_mac[scale_decoder] * lane_steps, per_mac[multiplier_array] * lane_steps,
           per_mac[adder_tree] * lane_steps, per_mac[accumulator] * lane_steps,
           per_mac[control] * lane_steps,
           scratchpad_pj_per_byte() *
               (real(work.scratchpad_read_bytes) + real(work.scratchpad_write_bytes)),
           technology_->memory.dram_pj_per_byte *
               (real(work.dram_read_bytes) + real(work.dram_write_bytes)),
           core_.leakage_nw * microseconds / 1000}};
}

std::vector<std::string> CostModel::sources() const {
  return {fmt::format("logic: estimated from the table {}, fitted to synthesis with {}; before "
                      "layout, and without glitches",
                      config_.technology, technology_->library),
          "scratchpad: " + technology_->memory.scratchpad_source,
          "dram: " + technology_->memory.dram_source};
}

std::vector<std::string> CostModel::warnings() const {
  if (clock_mhz() <= fastest_mhz()) return {};
  return {
      fmt::format("array.clock_mhz is {:g}, but the estimated delay of {:.2f} ns in {} allows "
                  "only {:.0f} MHz",
                  clock_mhz(), core_.delay_ns.largest(), config_.technology, fastest_mhz())};
}

}  // namespace mxtc
