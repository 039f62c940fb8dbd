// Whom each cell of a flattened netlist works for. Synthesis erases the modules' boundaries, so
// this follows the wires instead.
#pragma once

#include "cost/figures.h"
#include "eda/netlist.h"
#include "numerics/design.h"

namespace mxtc {

// The stage of each instance. A flip-flop is in the stage whose RTL declares it. A gate that
// depends on scales alone is in the scale decoder, one that depends on a single lane's elements is
// in the multiplier array, and any other is in the stage of the registers that it feeds.
std::vector<Stage> attribute_stages(const Netlist& netlist, const Design& design);

// How many of each instance of a core of `corner` units a core of `whole` units would have: logic
// that a row, a column or the whole array shares is not repeated along it.
std::vector<double> count_repeats(const Netlist& netlist, Grid corner, Grid whole);

}  // namespace mxtc
