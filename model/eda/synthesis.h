// Maps the exported RTL to a library's cells with Yosys, and times it with OpenSTA.
#pragma once

#include "eda/netlist.h"
#include "eda/rtl_export.h"

namespace mxtc {

struct Synthesized {
  Netlist netlist;
  std::vector<double> delays_ns;  // the shortest period that each instance allows; 0 for a gate
  double output_delay_ns = 0;     // and that the output ports allow
};

// The tools' results are kept in the build cache, so a design is synthesized only once.
Synthesized synthesize(const Sources& sources, const std::string& top, const CellLibrary& library);

}  // namespace mxtc
