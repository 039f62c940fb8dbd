// The integer multiply-adds, which Highway 1.0 lacks. Each adds to a 32-bit lane the dot product of
// such a lane of B with one of A. B's bytes are unsigned; all else is signed.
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

// Stops the compiler from regrouping a chain of additions, which spills the register tile.
HWY_INLINE Ints pinned(Ints v) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  asm("" : "+v"(v.raw));
#endif
  return v;
}

struct WordProducts {
  static HWY_INLINE Ints add(Ints sum, Ints b, Ints a) { return pinned(sum + word_products(b, a)); }
};

struct PortableByteProducts {
  static HWY_INLINE Ints add(Ints sum, Ints b, Ints a) { return pinned(sum + byte_products(b, a)); }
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
  static HWY_INLINE Ints add(Ints sum, Ints b, Ints a) {
    return pinned(BitCast(i32, BitCast(i16, sum) + pair_products(b, a)));
  }
  static HWY_INLINE Ints widen(Ints sum) { return word_products(sum, Set(i16, 1)); }
};

// Widens after every second multiplication.
struct PairedByteProducts {
  static HWY_INLINE Ints add(Ints sum, Ints b0, Ints a0, Ints b1, Ints a1) {
    return WordProducts::add(sum, BitCast(i32, pair_products(b0, a0) + pair_products(b1, a1)),
                             BitCast(i32, Set(i16, 1)));
  }
};

#endif
#if HWY_TARGET == HWY_AVX3

// In assembly, because this target is compiled without VNNI; simd.cpp checks that the CPU has it.
struct VnniByteProducts {
  static HWY_INLINE Ints add(Ints sum, Ints b, Ints a) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(b.raw), "v"(a.raw));
    return sum;
  }
};

struct VnniWordProducts {
  static HWY_INLINE Ints add(Ints sum, Ints b, Ints a) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(b.raw), "v"(a.raw));
    return sum;
  }
};

#endif

}  // namespace mxtc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
