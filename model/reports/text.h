// Reports for a terminal.
#pragma once

#include <string>

#include "analysis/run_report.h"

namespace mxtc {

// Such as "mxfp4 x mxfp4, 32 lanes, float e8m23 accumulator".
std::string describe_design(const Design& design);
// "float e5m7", or with integer and fraction bits "fixed i6f8".
std::string describe_accumulator(const Design& design);
// Such as "18.7", "18.7 +-0.1", "inf" or "-".
std::string format_sqnr(const std::optional<Sqnr>& sqnr);

std::string to_text(const RunReport& run);

}  // namespace mxtc
