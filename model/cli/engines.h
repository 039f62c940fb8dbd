// The --engine option of the commands that simulate the core.
#pragma once

#include <string>

#include "systemc/options.h"

namespace mxtc::cli {

// Of "tlm", "cycle" or "rtl".
Engine timed_engine(const std::string& name);

// Says so if a clocked engine will take more than a few minutes over this many products.
void warn_if_slow(Engine engine, double products);

}  // namespace mxtc::cli
