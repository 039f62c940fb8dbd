#include "eda/netlist.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "io/json.h"
#include "numerics/error.h"

namespace mxtc {
namespace {

// Yosys numbers nets from 2, and writes constants as text.
int read_net(const nlohmann::json& bit, Netlist& netlist) {
  if (bit.is_string()) return bit == "1" ? Netlist::one : Netlist::zero;
  netlist.net_count = std::max(netlist.net_count, bit.get<int>() + 1);
  return bit;
}

const Cell& find_cell(const CellLibrary& library, const std::string& type) {
  const auto found = library.cells.find(type);
  if (found == library.cells.end()) {
    throw ToolError("Yosys found no cell in {} for {}", library.path.string(), type);
  }
  const Cell& cell = found->second;
  const auto opaque = [](const CellPin& pin) { return pin.is_output && !pin.function; };
  if (std::ranges::any_of(cell.pins, opaque) || (cell.is_flip_flop() && !cell.next_state)) {
    throw InputError("{}: the function of cell {} cannot be read", library.path.string(), type);
  }
  return cell;
}

void sort_by_depth(Netlist& netlist) {
  std::vector<Instance>& instances = netlist.instances;
  std::vector<std::vector<size_t>> readers(netlist.net_count);
  std::vector<bool> driven(netlist.net_count);
  for (const Instance& instance : instances) {
    instance.for_each_pin(true, [&](const CellPin&, int net) { driven[net] = true; });
  }
  std::vector<int> waiting(instances.size());
  std::vector<size_t> order;
  for (size_t i = 0; i < instances.size(); ++i) {
    if (instances[i].cell->is_flip_flop()) order.push_back(i);
  }
  for (size_t i = 0; i < instances.size(); ++i) {
    if (instances[i].cell->is_flip_flop()) continue;
    instances[i].for_each_pin(false, [&](const CellPin&, int net) {
      if (!driven[net]) return;
      readers[net].push_back(i);
      ++waiting[i];
    });
    if (waiting[i] == 0) order.push_back(i);
  }
  std::vector<Instance> sorted;
  for (size_t next = 0; next < order.size(); ++next) {
    sorted.push_back(std::move(instances[order[next]]));
    sorted.back().for_each_pin(true, [&](const CellPin&, int net) {
      for (const size_t reader : readers[net]) {
        if (--waiting[reader] == 0) order.push_back(reader);
      }
    });
  }
  if (sorted.size() != instances.size()) throw ToolError("the netlist has a combinational loop");
  instances = std::move(sorted);
}

}  // namespace

const Port& Netlist::port(std::string_view name) const {
  const auto found = ports.find(name);
  if (found == ports.end()) throw ToolError("the netlist has no port {}", name);
  return found->second;
}

Netlist read_netlist(const Path& path, const CellLibrary& library) {
  constexpr int unconnected = -1;
  const nlohmann::json module = nlohmann::json::parse(std::ifstream(path), nullptr, false);
  if (module.is_discarded()) throw ToolError("{} is damaged; delete its folder", path.string());
  Netlist netlist;
  netlist.net_count = 2;
  for (const auto& [name, port] : json_member(module, "ports").items()) {
    Port& ours = netlist.ports[name];
    ours.is_output = port.at("direction") == "output";
    for (const nlohmann::json& bit : port.at("bits")) ours.nets.push_back(read_net(bit, netlist));
  }
  for (const auto& [name, cell] : json_member(module, "cells").items()) {
    Instance& instance = netlist.instances.emplace_back();
    instance.name = name;
    instance.cell = &find_cell(library, cell.at("type"));
    instance.source = cell.at("attributes").value("src", "");
    for (const std::string& variable : instance.cell->variables) {
      const nlohmann::json& bits = json_member(cell.at("connections"), variable);
      instance.nets.push_back(bits.empty() ? unconnected : read_net(bits.front(), netlist));
    }
  }
  // A flip-flop's state gets nets too, so that every function reads nets alone.
  for (Instance& instance : netlist.instances) {
    for (int& net : instance.nets) {
      if (net == unconnected) net = netlist.net_count++;
    }
  }
  sort_by_depth(netlist);
  return netlist;
}

}  // namespace mxtc
