// What the RTL of a design is made of, counted from its widths. No number here is fitted.
#pragma once

#include <optional>

#include "cost/activity.h"
#include "cost/parts.h"

namespace mxtc {

// Of an element's magnitude.
constexpr int significand_bits(ElementType type) {
  return type.fraction_bits + (type.is_integer() ? 2 : 1);
}

// Whether a two's complement sum cannot be rounded until its sign is known.
constexpr bool needs_sign(Rounding mode) {
  return mode == Rounding::toward_zero || mode == Rounding::nearest_away;
}

struct PartCounts {
  ByStage<ByPart> sizes{};
  ByStage<ByPart> switching_per_mac{};  // each part's size, times the activity that it sees
};

// From one register, or the inputs, to the next.
struct TimingPath {
  Stage stage;  // that it ends in
  ByLevel levels{};
};

// `core` is absent for a dot unit alone.
PartCounts count_parts(const Design& design, std::optional<Grid> core, const Activity& activity);
// The paths that may be the longest.
std::vector<TimingPath> list_paths(const Design& design, std::optional<Grid> core);

}  // namespace mxtc
