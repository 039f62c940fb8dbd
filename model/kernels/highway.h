// Which instruction sets the kernels are compiled for. Include it before any Highway header.
#pragma once

// The kernels keep vectors in arrays, which rules out sizeless ones, and need at least 16 bytes.
// simd.cpp sends a CPU with no compiled target to the reference.
#if defined(__x86_64__) && !defined(__SSE4_2__)
#define HWY_BASELINE_TARGETS HWY_SSE4
#endif
#define HWY_BROKEN_EMU128 0
#ifndef MXTC_UNUSED_TARGETS
#define MXTC_UNUSED_TARGETS 0
#endif
#define HWY_DISABLED_TARGETS \
  (MXTC_UNUSED_TARGETS | ~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

// A lambda inside a kernel.
#define MXTC_INLINED HWY_ATTR __attribute__((always_inline))
// A loop over vectors that must stay in registers.
#define MXTC_UNROLL _Pragma("GCC unroll 16")
