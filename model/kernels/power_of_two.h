// Powers of two as doubles, and their exponents, without a call to the maths library.
#pragma once

#include <bit>
#include <cstdint>

namespace mxtc::kernels {

// `exponent` is within [-1022, 1023].
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<int64_t>(exponent + 1023) << 52);
}

// floor(log2 x) of a positive, normal x.
constexpr int exponent_of(double x) {
  return static_cast<int>(std::bit_cast<int64_t>(x) >> 52) - 1023;
}

}  // namespace mxtc::kernels
