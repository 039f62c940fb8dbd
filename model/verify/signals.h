// A step's intermediate values, under the names of the signals in rtl/mxtc_dot_unit.sv. They are
// numbers rather than bit patterns, because another design has other widths and biases.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "numerics/stages.h"

namespace mxtc {

struct Signal {
  enum class Extent : uint8_t { one, blocks, lanes, terms };

  const char* stage;
  const char* name;
  Extent extent;
  // Absent where any value is right, as for the sign of a zero or a sum under a NaN.
  std::optional<Exact> (*value)(const Stages& stages, const Step& step, int index);

  int count(const Design& design) const;
};

// In the order of the stages.
std::span<const Signal> signals();
// Throws if there is none of that name.
const Signal& find_signal(std::string_view name);

}  // namespace mxtc
