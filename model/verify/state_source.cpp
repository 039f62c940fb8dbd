#include "verify/state_source.h"

#include "numerics/stages.h"

namespace mxtc {
namespace {

Exact bit(int exponent) { return {1, exponent}; }

}  // namespace

StateSource::StateSource(const Accumulator& accumulator, Interval bits, int precision,
                         const Design& design, Random& random)
    : accumulator_(accumulator),
      bits_(bits),
      precision_(precision),
      output_(design.output.layout()),
      window_(std::max(precision, design.datapath.align_bits.value_or(0)) + 4),
      random_(random) {
  accumulator_.rounding = Rounding::toward_zero;
  if (accumulator.kind == AccumulatorKind::floating) accumulator_.overflow = Overflow::saturate;
}

Exact StateSource::draw(const Exact& addend) {
  if (!addend.is_zero()) return held(aim(addend));
  if (random_.one_in(8)) return {};
  return held(random_.one_in(4) ? aim_at_edge(addend)
                                : either_sign(pattern(random_.between(bits_.low, bits_.high))));
}

Exact StateSource::aim(const Exact& addend) {
  const int top = addend.floor_log2();
  const auto at = [&](int low, int high) {
    return either_sign(pattern(random_.between(bits_.clamp(low), bits_.clamp(high))));
  };
  const int choice = random_.between(0, 99);
  if (choice < 8) return {};
  if (choice < 22) return at(top - 3, top + 3);
  if (choice < 44) return at(top - window_, top + window_);
  if (choice < 50) return at(bits_.low, bits_.high);
  if (choice < 54) return -addend;
  if (choice < 66) return at(top - std::min(window_, 70), top) - addend;  // leading bits cancel
  if (choice < 84) return aim_above(addend);
  if (choice < 92) return aim_below(addend);
  return aim_at_edge(addend);
}

// The result's last bit lies just above one of the addend's low set bits, which decide its
// rounding: the lowest alone is a tie, and the next makes the lowest a sticky bit.
Exact StateSource::aim_above(const Exact& addend) {
  if (accumulator_.kind != AccumulatorKind::floating) {
    const int top = addend.floor_log2() + random_.between(0, random_.pick({4, 32, precision_}));
    return completing(addend, pattern(bits_.clamp(top)), bits_.low);
  }
  int half = addend.last_bit();
  if (random_.one_in(2)) {
    const Exact rest = random_.one_in(2) ? addend - bit(half) : addend + bit(half);
    if (!rest.is_zero()) half = rest.last_bit();
  }
  const int top = bits_.clamp(half + precision_ + random_.pick({0, 0, 0, 0, -1, 1, 2}));
  return completing(addend, pattern(top), last_bit(top));
}

// The addend is the larger, and the accumulator brings it to a tie or to just beside one.
Exact StateSource::aim_below(const Exact& addend) {
  const int last = last_bit(addend.floor_log2());
  Exact to_tie = addend.rounded(last, Rounding::down) + either_sign(bit(last - 1)) - addend;
  if (random_.one_in(3)) return to_tie;
  const int depth = random_.between(2, to_tie.is_zero() ? 3 * window_ : precision_ + 1);
  return to_tie + either_sign(bit(last - depth));
}

// The result is within a few last bits of the largest value, the least normal one, or zero.
Exact StateSource::aim_at_edge(const Exact& addend) {
  const bool upper = addend.is_zero()
                         ? random_.one_in(2)
                         : addend.floor_log2() >= last_bit(bits_.high) - 3 &&
                               (last_bit(bits_.high) > bits_.low || !random_.one_in(3));
  const int last = upper ? last_bit(bits_.high) : bits_.low;
  Exact edge;
  if (upper) {
    edge = bit(bits_.high + 1);
  } else if (accumulator_.kind == AccumulatorKind::floating && !random_.one_in(3)) {
    edge = bit(bits_.low + precision_ - 1);
  }
  return completing(addend, edge + Exact(random_.pick({-2, -1, -1, -1, 0, 0, 1}), last), last);
}

// What brings the addend to plus or minus `result`, apart from its bits below `last_bit`.
Exact StateSource::completing(const Exact& addend, const Exact& result, int last_bit) {
  const bool negative =
      addend.is_zero() ? random_.one_in(2) : addend.is_negative() != random_.one_in(3);
  return (negative ? -result : result) - addend.rounded(last_bit, Rounding::toward_zero);
}

// A positive value whose first bit is at `top`.
Exact StateSource::pattern(int top) {
  const int last = last_bit(top);
  const int within = random_.between(last, top);
  switch (random_.between(0, 9)) {
    case 0: return bit(top);
    case 1:
    case 2: return bit(top + 1) - bit(last);
    case 3: return bit(top + 1) - bit(within);
    case 4: return within < top ? bit(top) + bit(within) : bit(top);
    case 5:
    case 6: {  // at or beside a tie of the finish, which rounds to FP32 and then to the output
      const FloatLayout layout = random_.one_in(2) ? output_ : fp32;
      const int half = std::max(top, layout.min_exponent()) - layout.mantissa_bits - 1;
      if (half < last || half >= top) break;
      const Exact kept =
          random_.one_in(4) ? bit(top + 1) - bit(half + 1) : random_bits(top, half + 1);
      const int nudge = half > last ? random_.between(-1, 1) : 0;
      return kept + bit(half) + Exact(nudge, random_.between(last, std::max(last, half - 1)));
    }
    default: break;
  }
  return random_bits(top, last);
}

Exact StateSource::random_bits(int top, int last) {
  Exact value = bit(top);
  while (top > last) {
    const int count = std::min(top - last, 64);
    top -= count;
    value += Exact(random_.bits() >> (64 - count), top);
  }
  return value;
}

Exact StateSource::held(const Exact& value) const {
  if (accumulator_.kind != AccumulatorKind::exact) return store(accumulator_, value).value;
  if (value.is_zero() || value.floor_log2() <= bits_.high) {
    return value.rounded(bits_.low, Rounding::toward_zero);
  }
  const Exact largest = bit(bits_.high + 1) - bit(bits_.low);
  return value.is_negative() ? -largest : largest;
}

}  // namespace mxtc
