// Vector types and arithmetic that the kernels share. Highway includes it once for each target.
#if defined(MXTC_KERNELS_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MXTC_KERNELS_VECTORS_INL_H
#undef MXTC_KERNELS_VECTORS_INL_H
#else
#define MXTC_KERNELS_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/power_of_two.h"
#include "numerics/format.h"

HWY_BEFORE_NAMESPACE();
namespace mxtc::kernels::HWY_NAMESPACE {

using namespace hwy::HWY_NAMESPACE;

constexpr ScalableTag<uint8_t> u8;
constexpr ScalableTag<int16_t> i16;
constexpr ScalableTag<uint16_t> u16;
constexpr ScalableTag<int32_t> i32;
constexpr ScalableTag<int64_t> i64;

constexpr ScalableTag<float> f32;
constexpr ScalableTag<double> f64;
constexpr Half<ScalableTag<float>> half_f32;
using Bytes = Vec<ScalableTag<uint8_t>>;
using Ints = Vec<ScalableTag<int32_t>>;
using Floats = Vec<ScalableTag<float>>;
using Doubles = Vec<ScalableTag<double>>;

constexpr int float_lanes = MaxLanes(f32);
constexpr int double_lanes = MaxLanes(f64);
// A tile is width x width outputs. A register tile is two vectors wide and takes half the
// registers.
constexpr int width = 2 * float_lanes;
constexpr int register_rows = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 8 : 4;

template <int count>
struct Rows {};

// Calls visit(first row, Rows<count>) for whole groups, then for single rows.
template <int group, class Visit>
HWY_INLINE void for_row_groups(int rows, const Visit& visit) {
  int row = 0;
  for (; row + group <= rows; row += group) visit(row, Rows<group>());
  for (; row < rows; ++row) visit(row, Rows<1>());
}

// Stops the compiler from regrouping a chain of sums, which spills or copies a register tile.
template <class V>
HWY_INLINE V pinned(V v) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  asm volatile("" : "+v"(v.raw));
#endif
  return v;
}

// The lower (0) or upper (1) half of 32-bit lanes.
template <class V>
HWY_INLINE Doubles widen(V v, int half) {
  const Half<DFromV<V>> d;
  return PromoteTo(f64, half == 0 ? LowerHalf(d, v) : UpperHalf(d, v));
}

HWY_INLINE Doubles load_widened(const float* from) { return PromoteTo(f64, LoadU(half_f32, from)); }

// NaN becomes the one NaN of the arithmetic.
HWY_INLINE Floats with_canonical_nan(Floats x) {
  return IfThenElse(IsNaN(x), BitCast(f32, Set(i32, canonical_nan)), x);
}

// Turns one byte of each lane, whose low bits are a code, into its value.
class ElementDecoder {
 public:
  explicit ElementDecoder(ElementType type)
      : type_(type),
        top_code_(code_table(type).top_code),
        has_specials_(code_table(type).has_specials),
        least_normal_(static_cast<float>(power_of_two(type.min_exponent()))) {}

  HWY_INLINE Floats operator()(Ints codes, int byte = 0) const {
    const int spare = 32 - type_.bits();
    const Ints high = ShiftLeftSame(codes, spare - 8 * byte);
    if (type_.is_integer()) {
      return ConvertTo(f32, And(high, Set(i32, -(1 << spare)))) * Set(f32, 0x1p-30F);
    }
    const Ints size =
        ShiftRightSame(And(high, Set(i32, INT32_MAX & -(1 << spare))), 8 - type_.exponent_bits);
    const Floats as_normal = BitCast(f32, size + Set(i32, (126 + type_.min_exponent()) << 23));
    // Only for a subnormal is the second the smaller, and then it is right.
    Floats value = Min(as_normal, MulSub(as_normal, Set(f32, 2), Set(f32, least_normal_)));
    if (has_specials_) {
      // The fraction that stays tells NaN from infinity.
      const auto special = size > Set(i32, top_code_ << (23 - type_.fraction_bits));
      value = OrAnd(value, BitCast(f32, VecFromMask(i32, special)), Inf(f32));
    }
    return CopySignToAbs(value, BitCast(f32, high));
  }

 private:
  ElementType type_;
  int top_code_;
  bool has_specials_;
  float least_normal_;
};

// 2^floor(log2 |x|); zero for zero, and infinity for a special.
HWY_INLINE Doubles binade(Doubles x) { return And(x, Inf(f64)); }

HWY_INLINE Doubles add_to_bits(Doubles x, int64_t bits) {
  return BitCast(f64, BitCast(i64, x) + Set(i64, bits));
}

// For powers of two, zero and infinity. Integer instructions compare these sooner.
HWY_INLINE Doubles max_power(Doubles a, Doubles b) {
  return BitCast(f64, Max(BitCast(i32, a), BitCast(i32, b)));
}

HWY_INLINE Doubles min_power(Doubles a, Doubles b) {
  return BitCast(f64, Min(BitCast(i32, a), BitCast(i32, b)));
}

// 1 / x for a power of two.
HWY_INLINE Doubles invert(Doubles power) {
  return BitCast(f64, Set(i64, int64_t{2046} << 52) - BitCast(i64, power));
}

// The multiple of `unit`, a power of two, that `mode` picks. With nearest_even, it is only near to
// x when that is beyond 2^51 units.
template <Rounding mode>
HWY_INLINE Doubles round_to(Doubles x, Doubles unit) {
  if constexpr (mode == Rounding::nearest_even) {
    const Doubles shifter = unit * Set(f64, 0x1.8p52);
    return x + shifter - shifter;
  } else if constexpr (mode == Rounding::nearest_away) {
    // A whole half would carry the last double below one half up to 1.
    return Trunc(x * invert(unit) + CopySignToAbs(Set(f64, 0x1.fffffffffffffp-2), x)) * unit;
  } else if constexpr (mode == Rounding::to_odd) {
    const Doubles half = x * (invert(unit) * Set(f64, 0.5));
    return (Floor(half) + Ceil(half)) * unit;
  } else if constexpr (mode == Rounding::down) {
    return Floor(x * invert(unit)) * unit;
  } else {
    return Trunc(x * invert(unit)) * unit;
  }
}

// Veltkamp's splitting, for a finite x of at most 52 bits: rounds to nearest, ties to even, with no
// subnormals. `shift` is 2^(52 - mantissa bits), which gives x * shift the wanted last bit, even.
HWY_INLINE Doubles round_plainly(Doubles x, Doubles shift) {
  return NegMulAdd(x, shift, MulAdd(x, shift, x));
}

// Alignment's cut to a whole number.
template <class V>
HWY_INLINE V cut(V x, bool down) {
  return down ? Floor(x) : Trunc(x);
}

// A number that is the exact sum of two doubles.
struct Pair {
  Doubles high;
  Doubles low;
};

// Knuth's error-free sum. `low` is NaN when the sum is not finite.
HWY_INLINE Pair two_sum(Doubles a, Doubles b) {
  const Doubles sum = a + b;
  const Doubles from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// a + b rounded to odd, so that rounding it to 51 bits or fewer rounds the exact sum once.
HWY_INLINE Doubles odd_sum(Doubles a, Doubles b) {
  const Pair sum = two_sum(a, b);
  // No value here is small enough for this product to underflow.
  const Doubles direction = sum.high * sum.low;
  const auto too_large = BitCast(i64, VecFromMask(f64, direction < Zero(f64)));
  const auto too_small = BitCast(i64, VecFromMask(f64, direction > Zero(f64)));
  return BitCast(f64,
                 OrAnd(BitCast(i64, sum.high) + too_large, Or(too_large, too_small), Set(i64, 1)));
}

// The same for three numbers, after Boldo and Melquiond.
HWY_INLINE Doubles odd_sum(Doubles a, Pair b) {
  const Pair tidy = two_sum(b.high, b.low);
  const Pair sum = two_sum(a, tidy.high);
  const Doubles rough = a + b.high;
  return IfThenElse(IsFinite(rough), odd_sum(sum.high, odd_sum(sum.low, tidy.low)), rough);
}

}  // namespace mxtc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
