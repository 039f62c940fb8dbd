// Every operation here is exact or correctly rounded, and none is fused, so each SIMD target gives
// the same bits. That is why the elementary functions are spelled out: a library's may differ.
#include "workload/draws.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workload/draws.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mxtc::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Words = hn::Vec<WordTag>;

constexpr float ln2 = std::numbers::ln2_v<float>;

HWY_INLINE Floats all(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Words all_words(uint32_t value) { return hn::Set(WordTag(), value); }
HWY_INLINE Floats to_floats(Words words) {
  return hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), words));
}

template <int... Rotations>
HWY_INLINE void mix(Words& x, Words& y) {
  ((x = hn::Add(x, y), y = hn::Xor(hn::RotateRight<32 - Rotations>(y), x)), ...);
}

// Threefry-2x32-13 (Salmon et al., SC 2011) of the counter (x, y), in place.
HWY_INLINE void threefry(uint64_t key, Words& x, Words& y) {
  const auto low = static_cast<uint32_t>(key);
  const auto high = static_cast<uint32_t>(key >> 32);
  const uint32_t parity = low ^ high ^ 0x1BD11BDA;
  x = hn::Add(x, all_words(low));
  y = hn::Add(y, all_words(high));
  mix<13, 15, 26, 6>(x, y);
  x = hn::Add(x, all_words(high));
  y = hn::Add(y, all_words(parity + 1));
  mix<17, 29, 16, 24>(x, y);
  x = hn::Add(x, all_words(parity));
  y = hn::Add(y, all_words(low + 2));
  mix<13, 15, 26, 6>(x, y);
  x = hn::Add(x, all_words(low));
  y = hn::Add(y, all_words(high + 3));
  mix<17>(x, y);
}

// Coefficients from the constant term up.
template <class... Rest>
HWY_INLINE Floats polynomial(Floats x, float constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return all(constant);
  } else {
    return hn::Add(hn::Mul(polynomial(x, rest...), x), all(constant));
  }
}

// An odd multiple of 2^-24 between -1 and 1.
HWY_INLINE Floats signed_unit(Words bits) {
  const Words odd = hn::Or(hn::ShiftRight<7>(bits), all_words(1));
  return hn::Mul(to_floats(hn::Sub(odd, all_words(1 << 24))), all(0x1p-24F));
}

// -ln(u) for a uniform u from 2^-31 to 1.
HWY_INLINE Floats exponential(Words bits) {
  // Splits u into 2^e * m, with m between sqrt(1/2) and sqrt(2).
  constexpr uint32_t root_half = 0x3F3504F3;
  const Floats scaled_u = to_floats(hn::Or(hn::ShiftRight<1>(bits), all_words(1)));
  const Words above = hn::Sub(hn::BitCast(WordTag(), scaled_u), all_words(root_half));
  const Floats minus_e = to_floats(hn::Sub(all_words(31), hn::ShiftRight<23>(above)));
  const Floats m =
      hn::BitCast(FloatTag(), hn::Add(hn::And(above, all_words(0x7FFFFF)), all_words(root_half)));
  const Floats s = hn::Div(hn::Sub(m, all(1)), hn::Add(m, all(1)));  // ln(m) = 2 atanh(s)
  const Floats series = polynomial(hn::Mul(s, s), 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
  return hn::Sub(hn::Mul(minus_e, all(ln2)), hn::Mul(s, series));
}

// e^x - 1, for x from 0 to 80.
HWY_INLINE Floats exp_minus_one(Floats x) {
  const auto n = hn::ConvertTo(IntTag(), hn::Add(hn::Mul(x, all(1 / ln2)), all(0.5F)));
  const Floats r = hn::Sub(x, hn::Mul(hn::ConvertTo(FloatTag(), n), all(ln2)));
  const Floats series =
      polynomial(r, 0.0F, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040);
  const Floats power =
      hn::BitCast(FloatTag(), hn::ShiftLeft<23>(hn::Add(n, hn::Set(IntTag(), 127))));
  return hn::Add(hn::Mul(power, series), hn::Sub(power, all(1)));
}

// The sine of a uniform angle.
HWY_INLINE Floats random_sine(Words bits) {
  const Floats angle = hn::Mul(signed_unit(bits), all(std::numbers::pi_v<float> / 2));
  return hn::Mul(angle, polynomial(hn::Mul(angle, angle), 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040,
                                   1.0F / 362880, -1.0F / 39916800));
}

// Box and Muller's transform, and Bailey's version of it for Student's t.
HWY_INLINE Floats draw(const Generator& generator, Words x, Words y) {
  if (generator.distribution == Distribution::uniform) return signed_unit(x);
  Floats squared_radius = hn::Mul(exponential(x), all(2));
  if (generator.distribution == Distribution::heavy_tailed) {
    const float freedom = generator.degrees_of_freedom;
    squared_radius =
        hn::Mul(exp_minus_one(hn::Mul(squared_radius, all(1 / freedom))), all(freedom - 2));
  }
  const Floats value = hn::Mul(hn::Sqrt(squared_radius), random_sine(y));
  return generator.distribution == Distribution::same_sign ? hn::Abs(value) : value;
}

struct Draw {
  HWY_INLINE Floats operator()(const float*, Words x, Words y) const {
    return hn::Add(hn::Mul(draw(generator, x, y), all(generator.scale)), all(generator.offset));
  }

  const Generator& generator;
};

struct Drop {
  HWY_INLINE Floats operator()(const float* old, Words x, Words) const {
    return hn::IfThenZeroElse(hn::Lt(signed_unit(x), all(threshold)), hn::LoadU(FloatTag(), old));
  }

  float threshold;
};

// Replaces each value by update(it, two random words for its row and column).
template <class Update>
void update_row(uint64_t seed, uint32_t stream, uint32_t row, std::span<float> values,
                const Update& update) {
  const uint64_t key = seed + stream * 0x9E3779B97F4A7C15;
  const size_t lanes = hn::Lanes(FloatTag());
  // Two short loops overlap their iterations better than one long chain of dependent operations.
  constexpr size_t run = 256;
  static_assert(run % hn::MaxLanes(FloatTag()) == 0);
  std::array<uint32_t, run> xs;
  std::array<uint32_t, run> ys;
  std::array<float, run> tail{};
  for (size_t column = 0; column < values.size(); column += run) {
    const size_t count = std::min(values.size() - column, run);
    float* target = count < run ? tail.data() : &values[column];
    if (count < run) std::copy_n(&values[column], count, target);
    for (size_t i = 0; i < count; i += lanes) {
      Words x = hn::Add(hn::Iota(WordTag(), 0), all_words(column + i));
      Words y = all_words(row);
      threefry(key, x, y);
      hn::StoreU(x, WordTag(), &xs[i]);
      hn::StoreU(y, WordTag(), &ys[i]);
    }
    for (size_t i = 0; i < count; i += lanes) {
      hn::StoreU(update(target + i, hn::LoadU(WordTag(), &xs[i]), hn::LoadU(WordTag(), &ys[i])),
                 FloatTag(), target + i);
    }
    if (count < run) std::copy_n(target, count, &values[column]);
  }
}

void draw_row(const Generator& generator, uint32_t row, std::span<float> values) {
  update_row(generator.seed, value_stream, row, values, Draw{generator});
}

void drop_from_row(uint64_t seed, uint32_t stream, uint32_t row, double chance,
                   std::span<float> values) {
  update_row(seed, stream, row, values, Drop{static_cast<float>(2 * chance - 1)});
}

}  // namespace
}  // namespace mxtc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mxtc {

HWY_EXPORT(draw_row);
HWY_EXPORT(drop_from_row);

void draw_row(const Generator& generator, uint32_t row, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(draw_row)(generator, row, values);
}

void drop_from_row(uint64_t seed, uint32_t stream, uint32_t row, double chance,
                   std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(drop_from_row)(seed, stream, row, chance, values);
}

}  // namespace mxtc
#endif
