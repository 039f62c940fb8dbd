// Verilator's line and toggle coverage, with the instances of each module merged.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/file.h"

namespace mxtc {

struct CodePoints {
  int total = 0;
  std::vector<std::string> missed;  // as "file:line what"
};

struct CodeCoverage {
  CodePoints lines;  // blocks and branches
  CodePoints toggles;
};

// `write` has a model write its counts to the path that it is given.
CodeCoverage read_code_coverage(const std::function<void(const Path&)>& write);

}  // namespace mxtc
