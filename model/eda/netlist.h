// A flat design of library cells.
#pragma once

#include "eda/cell_library.h"

namespace mxtc {

struct Instance {
  std::string name;
  std::string source;  // where in the RTL a flip-flop comes from, through every level
  const Cell* cell = nullptr;
  std::vector<int> nets;  // one for each of the cell's variables

  // Calls visit(pin, net) for each pin of one direction.
  template <class Visit>
  void for_each_pin(bool outputs, Visit visit) const {
    for (size_t i = 0; i < cell->pins.size(); ++i) {
      if (cell->pins[i].is_output == outputs) visit(cell->pins[i], nets[i]);
    }
  }
};

struct Port {
  bool is_output = false;
  std::vector<int> nets;  // from bit 0 up
};

// It points into the library that it was read with.
struct Netlist {
  static constexpr int zero = 0;  // the constant nets
  static constexpr int one = 1;

  int net_count = 0;
  std::map<std::string, Port, std::less<>> ports;
  // The flip-flops, then each gate after those that drive it.
  std::vector<Instance> instances;

  const Port& port(std::string_view name) const;
};

// The file holds one module, as Yosys's write_json writes it.
Netlist read_netlist(const Path& path, const CellLibrary& library);

}  // namespace mxtc
