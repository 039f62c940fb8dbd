#include "eda/attribution.h"

#include <fmt/core.h>

namespace mxtc {
namespace {

// What a net depends on: a lane's number, or one of these.
constexpr int constant = -1;
constexpr int scales = -2;
constexpr int mixed = -3;

int join(int a, int b) { return a == constant || a == b ? b : b == constant ? a : mixed; }

std::vector<int> find_origins(const Netlist& netlist, const Design& design) {
  std::vector<int> origins(netlist.net_count, mixed);
  origins[Netlist::zero] = origins[Netlist::one] = constant;
  for (const auto& [name, format] : {std::pair("a", design.a), std::pair("b", design.b)}) {
    int bit = 0;
    for (const int net : netlist.port(fmt::format("{}_i", name)).nets) {
      origins[net] = bit++ / format.element.bits() % design.datapath.lanes;
    }
    for (const int net : netlist.port(fmt::format("{}_scales_i", name)).nets) origins[net] = scales;
  }
  for (const Instance& gate : netlist.instances) {
    if (gate.cell->is_flip_flop()) continue;
    int origin = constant;
    gate.for_each_pin(false, [&](const CellPin&, int net) { origin = join(origin, origins[net]); });
    gate.for_each_pin(true, [&](const CellPin&, int net) { origins[net] = origin; });
  }
  return origins;
}

Stage declaring_stage(const Instance& flip_flop) {
  for (size_t stage = 0; stage < stage_names.size(); ++stage) {
    if (flip_flop.source.find(fmt::format("mxtc_{}.sv", stage_names[stage])) != std::string::npos) {
      return static_cast<Stage>(stage);
    }
  }
  return Stage::control;
}

// Whether each instance can affect `nets`, in any number of cycles.
std::vector<bool> find_cone(const Netlist& netlist, std::span<const int> nets) {
  std::vector<int> drivers(netlist.net_count, -1);
  for (int i = 0; i < std::ssize(netlist.instances); ++i) {
    netlist.instances[i].for_each_pin(true, [&](const CellPin&, int net) { drivers[net] = i; });
  }
  std::vector<bool> within(netlist.instances.size());
  std::vector<int> open(nets.begin(), nets.end());
  while (!open.empty()) {
    const int driver = drivers[open.back()];
    open.pop_back();
    if (driver < 0 || within[driver]) continue;
    within[driver] = true;
    netlist.instances[driver].for_each_pin(false,
                                           [&](const CellPin&, int net) { open.push_back(net); });
  }
  return within;
}

}  // namespace

std::vector<Stage> attribute_stages(const Netlist& netlist, const Design& design) {
  // The stage that each net feeds. Of several, control comes first and then the earliest.
  std::vector<std::optional<Stage>> feeds(netlist.net_count);
  const auto feed = [&](int net, Stage stage) {
    const Stage other = feeds[net].value_or(stage);
    const bool controls = stage == Stage::control || other == Stage::control;
    feeds[net] = controls ? Stage::control : std::min(stage, other);
  };
  for (const auto& [name, port] : netlist.ports) {
    if (!port.is_output) continue;
    for (const int net : port.nets)
      feed(net, name == "result_o" ? Stage::accumulator : Stage::control);
  }

  std::vector<Stage> stages(netlist.instances.size(), Stage::control);
  const auto assign = [&](size_t index, Stage stage) {
    stages[index] = stage;
    netlist.instances[index].for_each_pin(false,
                                          [&](const CellPin&, int net) { feed(net, stage); });
  };
  size_t flip_flops = 0;
  for (; flip_flops < stages.size() && netlist.instances[flip_flops].cell->is_flip_flop();
       ++flip_flops) {
    assign(flip_flops, declaring_stage(netlist.instances[flip_flops]));
  }
  const std::vector<int> origins = find_origins(netlist, design);
  for (size_t i = stages.size(); i-- > flip_flops;) {
    netlist.instances[i].for_each_pin(true, [&](const CellPin&, int net) {
      if (!feeds[net]) return;
      assign(i, origins[net] >= 0        ? Stage::multiplier_array
                : origins[net] == scales ? Stage::scale_decoder
                                         : *feeds[net]);
    });
  }
  return stages;
}

std::vector<double> count_repeats(const Netlist& netlist, Grid corner, Grid whole) {
  std::vector<double> repeats(netlist.instances.size(), 1);
  if (corner == whole) return repeats;
  // The rows and the columns whose results each instance affects.
  std::vector<int> rows(repeats.size(), constant);
  std::vector<int> columns = rows;
  const std::span<const int> results = netlist.port("result_o").nets;
  const size_t bits = results.size() / corner.units();
  for (int unit = 0; unit < corner.units(); ++unit) {
    const std::vector<bool> cone = find_cone(netlist, results.subspan(unit * bits, bits));
    for (size_t i = 0; i < cone.size(); ++i) {
      if (!cone[i]) continue;
      rows[i] = join(rows[i], unit / corner.columns);
      columns[i] = join(columns[i], unit % corner.columns);
    }
  }
  for (size_t i = 0; i < repeats.size(); ++i) {
    if (rows[i] >= 0) repeats[i] *= static_cast<double>(whole.rows) / corner.rows;
    if (columns[i] >= 0) repeats[i] *= static_cast<double>(whole.columns) / corner.columns;
  }
  return repeats;
}

}  // namespace mxtc
