// Running an outside program. No shell is involved, so arguments need no quoting.
#pragma once

#include <string>
#include <vector>

#include "io/file.h"

namespace mxtc {

struct Tool {
  const char* program;   // looked up in PATH
  const char* variable;  // of the environment, which may name another
  const char* package;   // Debian's
};

constexpr Tool verilator{"verilator", "MXTC_VERILATOR", "verilator"};
constexpr Tool compiler{"c++", "MXTC_CXX", "g++"};

// Runs the tool in `folder` and returns what it printed on both streams. If it is missing or fails,
// writes that to `log` and throws a ToolError.
std::string run_tool(const Tool& tool, const std::vector<std::string>& arguments,
                     const Path& folder, const Path& log);

}  // namespace mxtc
