// Small integer helpers.
#pragma once

#include <bit>
#include <cstdint>

namespace mxtc {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

constexpr int64_t ceil_div(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int64_t round_up(int64_t value, int64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

// Signs are as good as random, so this must not branch.
template <class Integer>
constexpr Integer negated_if(bool negate, Integer value) {
  const Integer mask = -static_cast<int64_t>(negate);
  return (value ^ mask) - mask;
}

constexpr Uint128 magnitude(Int128 value) { return negated_if<Uint128>(value < 0, value); }

// The number of bits that hold `value`; 0 for 0.
constexpr int bit_length(Uint128 value) {
  const auto high = static_cast<uint64_t>(value >> 64);
  return high != 0 ? 128 - std::countl_zero(high)
                   : 64 - std::countl_zero(static_cast<uint64_t>(value));
}

constexpr int trailing_zeros(Uint128 value) {
  const auto low = static_cast<uint64_t>(value);
  return low != 0 ? std::countr_zero(low)
                  : 64 + std::countr_zero(static_cast<uint64_t>(value >> 64));
}

constexpr int ceil_log2(int64_t value) { return bit_length(value - 1); }

}  // namespace mxtc
