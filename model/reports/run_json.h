// A run as JSON. docs/running.md lists the keys.
#pragma once

#include "analysis/run_report.h"
#include "reports/json.h"

namespace mxtc {

Json gemm_json(const RunReport& run, const GemmReport& gemm);
Json total_json(const RunReport& run);
Json to_json(const RunReport& run);

}  // namespace mxtc
