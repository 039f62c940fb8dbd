// Rounding modes, and the one decision that they differ in.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mxtc {

enum class Rounding : uint8_t {
  nearest_even,
  nearest_away,
  toward_zero,
  down,
  to_odd,
  nearest_toward_zero,  // quantization only
};

constexpr std::string_view to_string(Rounding mode) {
  constexpr std::array<std::string_view, 6> names{
      "nearest_even", "nearest_away", "toward_zero", "down", "to_odd", "nearest_toward_zero"};
  return names[static_cast<int>(mode)];
}

// Whether a truncated magnitude goes up by one. `odd` is its last kept bit, `half` the first bit
// cut off and `sticky` the OR of the rest.
constexpr bool rounds_up(Rounding mode, bool negative, bool odd, bool half, bool sticky) {
  switch (mode) {
    case Rounding::nearest_even: return half & (sticky | odd);
    case Rounding::nearest_away: return half;
    case Rounding::nearest_toward_zero: return half & sticky;
    case Rounding::down: return negative & (half | sticky);
    case Rounding::to_odd: return (!odd) & (half | sticky);
    case Rounding::toward_zero: break;
  }
  return false;
}

}  // namespace mxtc
