#include "eda/gate_simulator.h"

#include <algorithm>
#include <bit>

#include "numerics/bits.h"

namespace mxtc {
namespace {

std::vector<double> net_loads(const Netlist& netlist, const CellLibrary& library) {
  std::vector<double> loads(netlist.net_count);
  for (const Instance& instance : netlist.instances) {
    instance.for_each_pin(false,
                          [&](const CellPin& pin, int net) { loads[net] += pin.capacitance; });
  }
  for (const auto& [name, port] : netlist.ports) {
    for (const int net : port.nets) loads[net] += port.is_output ? library.output_load : 0;
  }
  return loads;
}

// Over both edges and every cause.
double mean_of(const std::vector<Arc>& arcs, const Instance& instance,
               const std::vector<double>& slews, double load) {
  double sum = 0;
  for (const Arc& arc : arcs) sum += arc.table.at(slews[instance.nets[arc.from]], load);
  return arcs.empty() ? 0 : sum / static_cast<double>(arcs.size());
}

}  // namespace

GateSimulator::GateSimulator(const Netlist& netlist)
    : netlist_(netlist), values_(netlist.net_count), toggles_(netlist.net_count) {
  values_[Netlist::one] = ~uint64_t{0};
  at_last_edge_ = values_;
}

void GateSimulator::set(std::string_view port, uint64_t number) {
  for (const int net : netlist_.port(port).nets) {
    values_[net] = -(number & 1);
    number >>= 1;
  }
}

void GateSimulator::set(const Port& port, int copy, int low, int width,
                        std::span<const uint32_t> words) {
  for (int bit = 0; bit < width; ++bit) {
    uint64_t& value = values_[port.nets.at(low + bit)];
    value = (value & ~(uint64_t{1} << copy)) | (uint64_t{get_field(words, bit, 1)} << copy);
  }
}

uint64_t GateSimulator::get(std::string_view port) const {
  const std::vector<int>& nets = netlist_.port(port).nets;
  uint64_t number = 0;
  for (size_t bit = nets.size(); bit-- > 0;) number = number << 1 | (values_[nets[bit]] & 1);
  return number;
}

std::vector<uint32_t> GateSimulator::get(const Port& port, int copy, int low, int width) const {
  std::vector<uint32_t> words(words_for(width));
  for (int bit = 0; bit < width; ++bit) {
    set_field(words, bit, 1, (values_[port.nets.at(low + bit)] >> copy) & 1);
  }
  return words;
}

void GateSimulator::settle() {
  for (const Instance& instance : netlist_.instances) {
    instance.for_each_pin(true, [&](const CellPin& pin, int net) {
      values_[net] = (*pin.function)(values_.data(), instance.nets.data());
    });
  }
}

void GateSimulator::clock() {
  for (size_t net = 0; net < values_.size(); ++net) {
    toggles_[net] += std::popcount(values_[net] ^ at_last_edge_[net]);
  }
  at_last_edge_ = values_;
  for (const Instance& instance : netlist_.instances) {
    if (!instance.cell->is_flip_flop()) break;
    const uint64_t state = (*instance.cell->next_state)(values_.data(), instance.nets.data());
    values_[instance.nets.end()[-2]] = state;
    values_[instance.nets.back()] = ~state;
  }
}

std::vector<double> GateSimulator::take_toggles() {
  std::vector<double> means;
  for (int64_t& count : toggles_) {
    means.push_back(static_cast<double>(count) / copies);
    count = 0;
  }
  return means;
}

std::vector<double> switching_energy(const Netlist& netlist, const CellLibrary& library,
                                     std::span<const double> toggles) {
  const std::vector<double> loads = net_loads(netlist, library);
  std::vector<double> slews(netlist.net_count);  // the ports' edges are as sharp as tables allow
  for (const Instance& instance : netlist.instances) {
    instance.for_each_pin(true, [&](const CellPin& pin, int net) {
      slews[net] = mean_of(pin.slews, instance, slews, loads[net]);
    });
  }
  std::vector<double> energies;
  for (const Instance& instance : netlist.instances) {
    double energy = 0;
    for (size_t i = 0; i < instance.cell->pins.size(); ++i) {
      const CellPin& pin = instance.cell->pins[i];
      const int net = instance.nets[i];
      const double charging =
          pin.is_output ? 0 : pin.capacitance * library.volts * library.volts / 2;
      energy += toggles[net] * (charging + mean_of(pin.energies, instance, slews, loads[net]));
    }
    energies.push_back(energy);
  }
  return energies;
}

}  // namespace mxtc
