// What `cost` and `synth` share: the operands that energy is taken on, and the report.
#pragma once

#include "cli/command.h"
#include "cost/passes.h"
#include "workload/trace.h"

namespace mxtc::cli {

// [TRACE] [--requantize]
class TraceOperands {
 public:
  void declare(Arguments& arguments);
  // Reads the trace but no values, and returns every file that draw() may read.
  std::vector<Path> open();
  // Passes from its GEMMs in proportion to their MACs. None without a trace that has values.
  Passes draw(const Common& common, Grid grid, int count) const;

 private:
  std::string path_;
  bool requantize_ = false;
  Trace trace_;
};

// A dot unit or a core. Its energies are for the standard data, and then any trace's.
struct CostedBlock {
  Cost cost;
  int64_t lanes = 0;  // of all its units
  double nand2_area = 0;
};

std::string to_text(const std::string& title, const CostedBlock& block);
Json to_json(const CostedBlock& block);

}  // namespace mxtc::cli
