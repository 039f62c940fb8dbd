// The cost of a dot unit or a core, from synthesis, timing analysis and gate-level simulation.
//
//   const CellLibrary library = read_cell_library(default_liberty);
//   const Passes passes = standard_passes(config, StandardData::gaussian, {}, passes_to_measure);
//   const Cost cost = measure_dot_unit(config, library, {&passes, 1}).cost;
#pragma once

#include "config/config.h"
#include "cost/passes.h"
#include "eda/gate_simulator.h"

namespace mxtc {

constexpr int passes_to_measure = GateSimulator::copies;

struct Measurement {
  Cost cost;
  int64_t cells = 0;    // that were synthesized
  int64_t results = 0;  // of the netlist, each compared with the reference's
  int64_t mismatches = 0;
};

// There is an energy for each of `operands`.
Measurement measure_dot_unit(const Config& config, const CellLibrary& library,
                             std::span<const Passes> operands);

// Synthesizes only `corner` of the array, and repeats its cells to fill the rest. The passes are
// drawn for the corner.
Measurement measure_core(const Config& config, Grid corner, const CellLibrary& library,
                         std::span<const Passes> operands);

}  // namespace mxtc
