// The integer multiply-adds, which Highway 1.0 lacks. Each adds to a 32-bit lane the dot product of
// such a lane of B with one of A, for a row of two vectors. B's bytes are unsigned; all else is
// signed.
#if defined(MXTC_KERNELS_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MXTC_KERNELS_PRODUCTS_INL_H
#undef MXTC_KERNELS_PRODUCTS_INL_H
#else
#define MXTC_KERNELS_PRODUCTS_INL_H
#endif

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace mxtc::kernels::HWY_NAMESPACE {

template <class V, class W>
HWY_INLINE Ints word_products(V b, W a) {
  Ints rest = Zero(i32);
  const Ints sum =
      ReorderWidenMulAccumulate(i32, BitCast(i16, b), BitCast(i16, a), Zero(i32), rest);
  return RearrangeToOddPlusEven(sum, rest);
}

HWY_INLINE Ints byte_products(Ints b, Ints a) {
  const auto b_pairs = BitCast(u16, b);
  const auto a_pairs = BitCast(i16, a);
  return word_products(And(b_pairs, Set(u16, 0xFF)), ShiftRight<8>(ShiftLeft<8>(a_pairs))) +
         word_products(ShiftRight<8>(b_pairs), ShiftRight<8>(a_pairs));
}

// Zen 3 runs a row's two multiplications, then its two additions, faster than it alternates them.
template <class D>
HWY_INLINE void add_both(D d, Ints (&sums)[2], Vec<D> left, Vec<D> right) {
  left = pinned(left);
  right = pinned(right);
  sums[0] = BitCast(i32, pinned(BitCast(d, sums[0]) + left));
  sums[1] = BitCast(i32, pinned(BitCast(d, sums[1]) + right));
}

struct WordProducts {
  static HWY_INLINE void add(Ints (&sums)[2], const Ints (&b)[2], Ints a) {
    add_both(i32, sums, word_products(b[0], a), word_products(b[1], a));
  }
};

struct PortableByteProducts {
  static HWY_INLINE void add(Ints (&sums)[2], const Ints (&b)[2], Ints a) {
    add_both(i32, sums, byte_products(b[0], a), byte_products(b[1], a));
  }
};

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

HWY_INLINE Vec<ScalableTag<int16_t>> pair_products(Ints b, Ints a) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_maddubs_epi16(b.raw, a.raw)};
#else
  return {_mm512_maddubs_epi16(b.raw, a.raw)};
#endif
}

// Keeps a whole sum as two 16-bit halves, which widen() joins.
struct ShortByteProducts {
  static HWY_INLINE void add(Ints (&sums)[2], const Ints (&b)[2], Ints a) {
    add_both(i16, sums, pair_products(b[0], a), pair_products(b[1], a));
  }
  static HWY_INLINE Ints widen(Ints sum) { return word_products(sum, Set(i16, 1)); }
};

// Takes two positions, and widens their sum.
struct PairedByteProducts {
  static HWY_INLINE void add_two(Ints (&sums)[2], const Ints (&b)[2][2], Ints a0, Ints a1) {
    Ints halves[2] = {Zero(i32), Zero(i32)};
    ShortByteProducts::add(halves, b[0], a0);
    ShortByteProducts::add(halves, b[1], a1);
    WordProducts::add(sums, halves, BitCast(i32, Set(i16, 1)));
  }
};

#endif
#if HWY_TARGET == HWY_AVX3

// In assembly, because this target is compiled without VNNI; simd.cpp checks that the CPU has it.
struct VnniByteProducts {
  static HWY_INLINE void add(Ints (&sums)[2], const Ints (&b)[2], Ints a) {
    MXTC_UNROLL for (int v = 0; v < 2; ++v) {
      asm volatile("vpdpbusd %2, %1, %0" : "+v"(sums[v].raw) : "v"(b[v].raw), "v"(a.raw));
    }
  }
};

struct VnniWordProducts {
  static HWY_INLINE void add(Ints (&sums)[2], const Ints (&b)[2], Ints a) {
    MXTC_UNROLL for (int v = 0; v < 2; ++v) {
      asm volatile("vpdpwssd %2, %1, %0" : "+v"(sums[v].raw) : "v"(b[v].raw), "v"(a.raw));
    }
  }
};

#endif

}  // namespace mxtc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
