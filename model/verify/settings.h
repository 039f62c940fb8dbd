// A design as one line of text, for the header of a vector file, the C ABI and replay lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "numerics/design.h"

namespace mxtc {

// Every key that applies, as "datapath.lanes=32"; and all of them with semicolons between.
std::vector<std::string> list_settings(const Design& design);
std::string to_settings(const Design& design);
// The overrides in such a line. A new line separates them too.
std::vector<std::string> split_settings(std::string_view settings);
// The --config and --set options that give the design, quoted for a shell.
std::string to_options(const Design& design);

}  // namespace mxtc
