// The half of the stimulus that chooses what a sum is added to. It sees that sum first, so it can
// steer the addition into a tie, a carry, a cancellation or the edge of the range.
#pragma once

#include "verify/random.h"
#include "verify/reach.h"

namespace mxtc {

class StateSource {
 public:
  // For the design's accumulator, or for its outer sum with fp32_accumulator.
  StateSource(const Accumulator& accumulator, Interval bits, int precision, const Design& design,
              Random& random);

  // A finite value that the accumulator can hold.
  Exact draw(const Exact& addend);

 private:
  Exact aim(const Exact& addend);
  Exact aim_above(const Exact& addend);
  Exact aim_below(const Exact& addend);
  Exact aim_at_edge(const Exact& addend);
  Exact completing(const Exact& addend, const Exact& result, int last_bit);
  Exact pattern(int top);
  Exact random_bits(int top, int last);
  Exact either_sign(const Exact& value) { return random_.one_in(2) ? -value : value; }
  Exact held(const Exact& value) const;
  // The exponent of the last bit of a value whose first is at `top`.
  int last_bit(int top) const { return std::max(bits_.low, top - precision_ + 1); }

  Accumulator accumulator_;
  Interval bits_;
  int precision_;
  FloatLayout output_;
  int window_;
  Random& random_;
};

}  // namespace mxtc
