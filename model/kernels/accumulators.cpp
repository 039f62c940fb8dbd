#include "kernels/accumulators.h"

#include "kernels/highway.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/accumulators.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace mxtc::kernels::HWY_NAMESPACE {
namespace {

template <class Change>
HWY_INLINE void transform(const Numbers& numbers, const Change& change) {
  for (double *row = numbers.high, *end = row + numbers.count; row < end; row += width) {
    MXTC_UNROLL for (int at = 0; at < width; at += double_lanes) {
      Store(change(Load(f64, row + at)), f64, row + at);
    }
  }
}

HWY_INLINE Pair load_pair(const Numbers& numbers, ptrdiff_t at) {
  return {Load(f64, numbers.high + at),
          numbers.low != nullptr ? Load(f64, numbers.low + at) : Zero(f64)};
}

// A special is all in `high`.
HWY_INLINE void store_pair(Pair pair, Doubles rough, const Numbers& numbers, ptrdiff_t at) {
  const auto finite = IsFinite(rough);
  Store(IfThenElse(finite, pair.high, rough), f64, numbers.high + at);
  Store(IfThenElseZero(finite, pair.low), f64, numbers.low + at);
}

// Rounds to `mantissa_bits`, with no subnormals, on the bits of the double.
template <Rounding mode>
HWY_INLINE Doubles round_normal(Doubles x, int mantissa_bits) {
  const int64_t unit = int64_t{1} << (52 - mantissa_bits);
  const auto below = Set(i64, unit - 1);
  auto bits = BitCast(i64, x);
  static_assert(mode != Rounding::nearest_even, "the hardware does that sooner");
  if constexpr (mode == Rounding::nearest_away) {
    bits += Set(i64, unit / 2);
  } else if constexpr (mode == Rounding::down) {
    bits += IfThenElseZero(bits < Zero(i64), below);
  } else if constexpr (mode == Rounding::to_odd) {
    bits = Or(bits, And(bits, below) + below);
  }
  return BitCast(f64, AndNot(below, bits));
}

template <Rounding mode>
HWY_INLINE Doubles round_with_subnormals(Doubles x, int mantissa_bits, Doubles least_normal) {
  const int64_t mantissa = int64_t{mantissa_bits} << 52;
  const Doubles power = max_power(binade(x), least_normal);
  if constexpr (mode == Rounding::nearest_even) {
    // 1.5 * 2^52 units. For a special it wraps to some finite value, which does no harm.
    const Doubles shifter = add_to_bits(power, (int64_t{105} << 51) - mantissa);
    return x + shifter - shifter;
  } else {
    return round_to<mode>(x, add_to_bits(min_power(power, Set(f64, 0x1p900)), -mantissa));
  }
}

template <class Round>
HWY_INLINE void round_and_limit(const Accumulator& accumulator, const Method& method,
                                const Numbers& sums, const Round& round) {
  const FloatLayout layout = accumulator.layout();
  if (!method.overflows) return transform(sums, round);
  if (accumulator.overflow == Overflow::infinity) {
    // Moves the layout's range up to the double's, and back.
    const Doubles up = Set(f64, power_of_two(1023 - layout.max_exponent()));
    const Doubles back = invert(up);
    return transform(sums, [&](Doubles x) MXTC_INLINED { return round(x) * up * back; });
  }
  const Doubles largest =
      Set(f64, (2 - power_of_two(-layout.mantissa_bits)) * power_of_two(layout.max_exponent()));
  const auto saturate = [&](Doubles x)
                            MXTC_INLINED { return Clamp(round(x), Neg(largest), largest); };
  if (!method.has_specials) return transform(sums, saturate);
  transform(sums, [&](Doubles x) MXTC_INLINED { return IfThenElse(IsFinite(x), saturate(x), x); });
}

template <Rounding mode>
void store_floats(const Accumulator& accumulator, const Method& method, const Numbers& sums) {
  const int mantissa_bits = accumulator.mantissa_bits;
  const Doubles least_normal = Set(f64, power_of_two(accumulator.layout().min_exponent()));
  if (method.rounds_plainly && !method.overflows) {
    const Doubles shift = Set(f64, power_of_two(52 - mantissa_bits));
    transform(sums, [&](Doubles x) MXTC_INLINED { return round_plainly(x, shift); });
  } else if (mode == Rounding::nearest_even || method.underflows) {
    round_and_limit(accumulator, method, sums, [&](Doubles x) MXTC_INLINED {
      return round_with_subnormals<mode>(x, mantissa_bits, least_normal);
    });
  } else if constexpr (mode != Rounding::nearest_even) {
    round_and_limit(accumulator, method, sums,
                    [&](Doubles x) MXTC_INLINED { return round_normal<mode>(x, mantissa_bits); });
  }
  if (method.flushes) {
    transform(sums,
              [&](Doubles x) MXTC_INLINED { return IfThenZeroElse(Abs(x) < least_normal, x); });
  }
}

// The multiple of 2 * limit that wrapping takes from x.
HWY_INLINE Doubles wrapped_away(Doubles x, Doubles limit) {
  const Doubles half = Set(f64, 0.5);
  return Floor(MulAdd(Floor(x * invert(limit)), half, half)) * (limit + limit);
}

HWY_INLINE Doubles fixed_limit(const Accumulator& accumulator) {
  return Set(f64, power_of_two(accumulator.bits - 1 - accumulator.fraction_bits));
}

// Specials need no care here: a fixed accumulator's NaN waits in the outer sum.
template <Rounding mode>
void store_fixed(const Accumulator& accumulator, const Method& method, const Numbers& sums) {
  const Doubles unit = Set(f64, power_of_two(method.grid));
  const Doubles limit = fixed_limit(accumulator);
  if (method.overflows && accumulator.overflow == Overflow::wrap) {
    transform(sums, [&](Doubles x) MXTC_INLINED {
      const Doubles rounded = round_to<mode>(x, unit);
      return rounded - wrapped_away(rounded, limit);
    });
  } else {
    transform(sums, [&](Doubles x) MXTC_INLINED {
      return Clamp(round_to<mode>(x, unit), Neg(limit), limit - unit);
    });
  }
}

template <Rounding mode>
void store_wide(const Accumulator& accumulator, const Method& method, const Numbers& sums) {
  const Doubles split = Set(f64, power_of_two(method.accumulator_split));
  const Doubles unit = Set(f64, power_of_two(method.grid));
  const Doubles limit = fixed_limit(accumulator);
  for (int at = 0; at < sums.count; at += double_lanes) {
    const Pair sum = load_pair(sums, at);
    // Both parts get the sum's sign and `high` is an even number of units, so `low` rounds alone.
    Doubles high = round_to<Rounding::toward_zero>(odd_sum(sum.high, sum.low), split);
    Doubles low = round_to<mode>(sum.high - high + sum.low, unit);
    if (method.overflows) {
      const Doubles total = odd_sum(high, low);
      if (accumulator.overflow == Overflow::wrap) {
        high -= wrapped_away(total, limit);
      } else {
        const auto above = total >= limit;
        const auto below = total < Neg(limit);
        high = IfThenElse(above, limit, IfThenElse(below, Neg(limit), high));
        low = IfThenElse(above, Neg(unit), IfThenZeroElse(below, low));
      }
    }
    store_pair({high, low}, sum.high, sums, at);
  }
}

template <Rounding mode>
void store_rounded(const Accumulator& accumulator, const Method& method, const Numbers& sums) {
  if (accumulator.kind == AccumulatorKind::floating) {
    store_floats<mode>(accumulator, method, sums);
  } else if (method.wide) {
    store_wide<mode>(accumulator, method, sums);
  } else {
    store_fixed<mode>(accumulator, method, sums);
  }
}

// Most sums are exact though nothing proved it, and checking that costs half of rounding to odd.
void add_to_odd(double* steps, int count, double* totals) {
  for (const double* end = steps + count; steps < end; steps += width, totals += width) {
    Doubles sums[4];
    auto exact = FirstN(f64, double_lanes);
    MXTC_UNROLL for (int v = 0; v < 4; ++v) {
      const Doubles old = Load(f64, totals + v * double_lanes);
      const Doubles step = Load(f64, steps + v * double_lanes);
      sums[v] = old + step;
      // Taking the larger from the sum is exact, and leaves the smaller only if the sum was.
      exact = And(exact, And(sums[v] - old == step, sums[v] - step == old));
    }
    const bool all_exact = AllTrue(f64, exact);
    MXTC_UNROLL for (int v = 0; v < 4; ++v) {
      const int at = v * double_lanes;
      Store(
          HWY_LIKELY(all_exact) ? sums[v] : odd_sum(Load(f64, totals + at), Load(f64, steps + at)),
          f64, totals + at);
      Store(Zero(f64), f64, steps + at);
    }
  }
}

}  // namespace

void add_sums(const Numbers sums, const Numbers accumulators) {
  double* totals = accumulators.high;
  if (accumulators.low == nullptr && sums.low == nullptr) {
    return add_to_odd(sums.high, sums.count, totals);
  }
  for (int at = 0; at < sums.count; at += double_lanes) {
    const Pair old = load_pair(accumulators, at);
    const Pair step = load_pair(sums, at);
    if (accumulators.low == nullptr) {
      Store(odd_sum(old.high, step), f64, totals + at);
    } else {
      const Pair tidy = two_sum(step.high, step.low);
      const Pair sum = two_sum(old.high, tidy.high);
      store_pair({sum.high, sum.low + tidy.low + old.low}, old.high + step.high, accumulators, at);
    }
    Store(Zero(f64), f64, sums.high + at);
  }
}

void store_sums(const Accumulator& accumulator, const Method& method, const Numbers& sums) {
  using enum Rounding;
  switch (accumulator.rounding) {
    case nearest_away: return store_rounded<nearest_away>(accumulator, method, sums);
    case toward_zero: return store_rounded<toward_zero>(accumulator, method, sums);
    case down: return store_rounded<down>(accumulator, method, sums);
    case to_odd: return store_rounded<to_odd>(accumulator, method, sums);
    default: return store_rounded<nearest_even>(accumulator, method, sums);
  }
}

void promote(AccumulatorKind kind, const Numbers accumulators, float* outer) {
  for (int at = 0; at < accumulators.count; at += double_lanes) {
    const Doubles old = load_widened(outer + at);
    const Pair value = load_pair(accumulators, at);
    // A double is wide enough that rounding the sum of two floats twice does no harm.
    const Doubles sum = kind == AccumulatorKind::floating ? old + value.high
                        : accumulators.low == nullptr     ? odd_sum(old, value.high)
                                                          : odd_sum(old, value);
    Store(DemoteTo(half_f32, sum), half_f32, outer + at);
    Store(Zero(f64), f64, accumulators.high + at);
    if (accumulators.low != nullptr) Store(Zero(f64), f64, accumulators.low + at);
  }
}

}  // namespace mxtc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mxtc::kernels {

HWY_EXPORT(add_sums);
HWY_EXPORT(store_sums);
HWY_EXPORT(promote);

void add_sums(const Numbers& sums, const Numbers& accumulators) {
  HWY_DYNAMIC_DISPATCH(add_sums)(sums, accumulators);
}

void store_sums(const Accumulator& accumulator, const Method& method, const Numbers& sums) {
  HWY_DYNAMIC_DISPATCH(store_sums)(accumulator, method, sums);
}

void promote(AccumulatorKind kind, const Numbers& accumulators, float* outer) {
  HWY_DYNAMIC_DISPATCH(promote)(kind, accumulators, outer);
}

}  // namespace mxtc::kernels
#endif
