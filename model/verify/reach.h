// How large and how small the numbers of a design can be. The stimulus aims within these bounds,
// and coverage leaves out what lies beyond them.
#pragma once

#include <algorithm>

#include "numerics/design.h"

namespace mxtc {

// Both ends are included.
struct Interval {
  int low = 0;
  int high = 0;

  bool empty() const { return low > high; }
  bool contains(int value) const { return low <= value && value <= high; }
  int clamp(int value) const { return std::max(low, std::min(value, high)); }
  friend Interval operator&(Interval a, Interval b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
  }
};

// The exponents of the bits that a type's values can have set.
Interval bit_range(FloatLayout layout);
Interval bit_range(const CodeTable& table);

// FP32, as promotion and the finish round to it.
constexpr Accumulator fp32_accumulator{};

struct Reach {
  explicit Reach(const Design& design);

  Exact largest_product;    // of two elements, and positive
  Exact smallest_product;   // the most negative
  Interval term_exponents;  // nominal
  Interval term_bits;       // of a term before alignment
  Interval tree_bits;       // of the sum of the cut terms; empty if that is always zero
  // For an exact accumulator, only as high as leaves room for one more step.
  Interval accumulator_bits;
  int precision = 0;  // the accumulator's significant bits
};

}  // namespace mxtc
