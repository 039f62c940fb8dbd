// The configuration as every JSON report carries it.
#pragma once

#include "cli/command.h"

namespace mxtc::cli {

Json to_json(const Config& config);

}  // namespace mxtc::cli
