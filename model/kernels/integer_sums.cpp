// Segments summed as integers, then scaled.
#include "kernels/highway.h"
#include "kernels/sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/integer_sums.cpp"
#include <hwy/foreach_target.h>

#include "kernels/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace mxtc::kernels::HWY_NAMESPACE {
namespace {

template <class Products>
constexpr bool takes_two_lanes = requires(Ints v) {
  Products::add(v, v, v, v, v);
};
template <class Products>
constexpr bool sums_halves = requires(Ints v) {
  Products::widen(v);
};

// Adds two positions of the panels to a register tile.
template <class Products, int rows>
HWY_INLINE void add_two_lanes(const int32_t* a, const int32_t* b, Ints (&sums)[rows][2]) {
  if constexpr (takes_two_lanes<Products>) {
    MXTC_UNROLL for (int row = 0; row < rows; ++row) {
      const Ints first = Set(i32, a[row]);
      const Ints second = Set(i32, a[width + row]);
      MXTC_UNROLL for (int v = 0; v < 2; ++v) {
        sums[row][v] = Products::add(sums[row][v], Load(i32, b + v * float_lanes), first,
                                     Load(i32, b + width + v * float_lanes), second);
      }
    }
  } else {
    MXTC_UNROLL for (int at = 0; at < 2 * width; at += width) {
      const Ints left = Load(i32, b + at);
      const Ints right = Load(i32, b + at + float_lanes);
      MXTC_UNROLL for (int row = 0; row < rows; ++row) {
        const Ints from_a = Set(i32, a[at + row]);
        sums[row][0] = Products::add(sums[row][0], left, from_a);
        sums[row][1] = Products::add(sums[row][1], right, from_a);
      }
    }
  }
}

// Calls sink(block, row, sums) for each segment and each row of the tile.
template <class Products, bool bytes, class Sink>
HWY_NOINLINE void sum_segments(const Stretch& stretch, const Sink sink) {
  constexpr int per_lane = bytes ? 4 : 2;
  const int segment = stretch.scheme.segment;
  const int block_shift = stretch.scheme.block_shift;
  const int tile_rows = stretch.rows;
  const ptrdiff_t length = segment / per_lane * width;
  const int32_t* a = stretch.a.integers.data() + stretch.first / per_lane * width;
  const int32_t* b = stretch.b.integers.data() + stretch.first / per_lane * width;
  const int32_t* corrections =
      bytes ? stretch.a.corrections.data() + stretch.first / segment * width : nullptr;

  for (int k = stretch.first, last = stretch.last; k < last; k += segment) {
    for_row_groups<register_rows>(tile_rows, [&]<int rows>(ptrdiff_t first, Rows<rows>) HWY_ATTR {
      const auto correction = [&](int row) HWY_ATTR {
        return bytes ? Set(i32, corrections[first + row]) : Zero(i32);
      };
      Ints sums[rows][2];
      MXTC_UNROLL for (int row = 0; row < rows; ++row) {
        sums[row][0] = sums[row][1] = sums_halves<Products> ? Zero(i32) : correction(row);
      }
      // The first pass stands apart so that it need not add to zero.
      add_two_lanes<Products>(a + first, b, sums);
      for (ptrdiff_t at = 2 * width; at < length; at += 2 * width) {
        add_two_lanes<Products>(a + first + at, b + at, sums);
      }
      MXTC_UNROLL for (int row = 0; row < rows; ++row) {
        if constexpr (sums_halves<Products>) {
          const Ints fix = correction(row);
          MXTC_UNROLL for (Ints& sum : sums[row]) sum = Products::widen(sum) + fix;
        }
        sink(k >> block_shift, first + row, sums[row]);
      }
    });
    a += length;
    b += length;
    if constexpr (bytes) corrections += width;
  }
}

template <class Sink>
void sum_integers(const Stretch& stretch, const Sink& sink) {
  const Multiplier multiplier = stretch.scheme.multiplier;
#if HWY_TARGET == HWY_AVX3
  if (stretch.scheme.simd.byte_products == ByteProducts::vnni) {
    return multiplier == Multiplier::bytes ? sum_segments<VnniByteProducts, true>(stretch, sink)
                                           : sum_segments<VnniWordProducts, false>(stretch, sink);
  }
#endif
  if (multiplier == Multiplier::words) return sum_segments<WordProducts, false>(stretch, sink);
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  return multiplier == Multiplier::short_bytes
             ? sum_segments<ShortByteProducts, true>(stretch, sink)
             : sum_segments<PairedByteProducts, true>(stretch, sink);
#else
  return sum_segments<PortableByteProducts, true>(stretch, sink);
#endif
}

struct FloatSink {
  const float* a_scales;
  const float* b_scales;
  float* accumulators;

  HWY_INLINE void operator()(ptrdiff_t block, ptrdiff_t row, const Ints (&sums)[2]) const {
    const Floats a_scale = Set(f32, a_scales[block * width + row]);
    MXTC_UNROLL for (int v = 0; v < 2; ++v) {
      const Floats scale = a_scale * Load(f32, b_scales + block * width + v * float_lanes);
      float* to = accumulators + row * width + v * float_lanes;
      Store(MulAdd(ConvertTo(f32, sums[v]), scale, Load(f32, to)), f32, to);
    }
  }
};

template <bool aligned>
struct DoubleSink {
  const double* a_scales;
  const double* b_scales;
  const double* units;
  bool down;
  double* totals;

  HWY_INLINE void operator()(ptrdiff_t block, ptrdiff_t row, const Ints (&sums)[2]) const {
    const Doubles a_scale = Set(f64, a_scales[block * width + row]);
    MXTC_UNROLL for (int v = 0; v < 4; ++v) {
      const ptrdiff_t at = row * width + v * double_lanes;
      Doubles count = widen(sums[v / 2], v % 2);
      Doubles worth = a_scale * Load(f64, b_scales + block * width + v * double_lanes);
      if constexpr (aligned) {
        const Doubles unit = Load(f64, units + at);
        count = cut(count * (worth * invert(unit)), down);
        worth = unit;
      }
      Store(MulAdd(count, worth, Load(f64, totals + at)), f64, totals + at);
    }
  }
};

}  // namespace

void accumulate_fused(const Stretch& stretch, float* accumulators) {
  sum_integers(stretch, FloatSink{stretch.a.float_scales.data(), stretch.b.float_scales.data(),
                                  accumulators});
}

void add_integer_terms(const Stretch& stretch, const double* units, double* sums) {
  const double* a_scales = stretch.a.double_scales.data();
  const double* b_scales = stretch.b.double_scales.data();
  const bool down = stretch.scheme.cuts_down();
  if (units != nullptr) {
    sum_integers(stretch, DoubleSink<true>{a_scales, b_scales, units, down, sums});
  } else {
    sum_integers(stretch, DoubleSink<false>{a_scales, b_scales, units, down, sums});
  }
}

}  // namespace mxtc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mxtc::kernels {

HWY_EXPORT(accumulate_fused);
HWY_EXPORT(add_integer_terms);

void accumulate_fused(const Stretch& stretch, float* accumulators) {
  HWY_DYNAMIC_DISPATCH(accumulate_fused)(stretch, accumulators);
}

void add_integer_terms(const Stretch& stretch, const double* units, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_integer_terms)(stretch, units, sums);
}

}  // namespace mxtc::kernels
#endif
