// Rounding modes, and the one decision that they differ in.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "numerics/integer.h"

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

// The one rounder: value / 2^shift for a shift of 0 or more, and any value but the most negative.
template <class Integer>
constexpr Integer shift_right(Integer value, int shift, Rounding mode) {
  constexpr int top = 8 * sizeof(Integer) - 1;
  const bool negative = value < 0;
  const Integer size = negated_if(negative, value);
  const Integer kept = size >> std::min(shift, top);
  // What is cut off, with its first bit in the sign's place.
  const Integer rest = shift > top ? size : size << 1 << (top - std::min(shift, top));
  const bool up = rounds_up(mode, negative, (kept & 1) != 0, rest < 0, (rest << 1) != 0);
  return negated_if<Integer>(negative, kept + (up ? 1 : 0));
}

}  // namespace mxtc
