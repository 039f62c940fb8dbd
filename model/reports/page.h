// Self-contained HTML pages: Chart.js, a script from assets/, and the data as JSON.
#pragma once

#include <string>

#include "reports/json.h"

namespace mxtc {

// `kind` is "run" or "sweep".
std::string make_page(const std::string& kind, const Json& data);

}  // namespace mxtc
