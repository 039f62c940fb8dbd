// Products formed in floating point, where they are exact, and the exponents that align them.
#include <algorithm>

#include "kernels/highway.h"
#include "kernels/sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/real_sums.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace mxtc::kernels::HWY_NAMESPACE {
namespace {

// A running sum that one double holds exactly.
struct PlainSum {
  struct Target {
    double* sums;
  };
  static constexpr int registers = 1;

  HWY_INLINE void start(const Target& /*target*/) { sum = Zero(f64); }
  HWY_INLINE void add(Doubles x, Doubles y) { sum = MulAdd(x, y, sum); }
  HWY_INLINE void finish(const Target& target, ptrdiff_t at, Doubles unit) const {
    Store(MulAdd(sum, unit, Load(f64, target.sums + at)), f64, target.sums + at);
  }

  Doubles sum;
};

// A large constant keeps `high` on a fixed grid, and `low` collects what falls off it.
struct SplitSum {
  struct Target {
    double shifter;
    double* high;
    double* low;
  };
  static constexpr int registers = 2;

  HWY_INLINE void start(const Target& target) {
    high = Set(f64, target.shifter);
    low = Zero(f64);
  }
  HWY_INLINE void add(Doubles x, Doubles y) {
    const Doubles before = high;
    high = MulAdd(x, y, before);
    low += MulAdd(x, y, before - high);
  }
  HWY_INLINE void finish(const Target& target, ptrdiff_t at, Doubles unit) const {
    Store((high - Set(f64, target.shifter)) * unit, f64, target.high + at);
    Store(low * unit, f64, target.low + at);
  }

  Doubles high;
  Doubles low;
};

template <class Sum>
HWY_NOINLINE void sum_products(const Stretch& stretch, const typename Sum::Target target) {
  const double* a = stretch.a.doubles.data() + stretch.first * width;
  const double* b = stretch.b.doubles.data() + stretch.first * width;
  const ptrdiff_t length = (stretch.last - stretch.first) * width;
  for_row_groups<register_rows / Sum::registers>(stretch.rows, [&]<int rows>(ptrdiff_t first,
                                                                             Rows<rows>) HWY_ATTR {
    // A single row needs all four vectors to hide the latency.
    constexpr int vectors = rows == 1 ? 4 : 2;
    for (int column = 0; column < width; column += vectors * double_lanes) {
      Sum sums[rows * vectors];
      MXTC_UNROLL for (Sum& sum : sums) sum.start(target);
      for (ptrdiff_t at = 0; at < length; at += width) {
        MXTC_UNROLL for (int i = 0; i < rows * vectors; ++i) {
          sums[i].add(Set(f64, a[at + first + i / vectors]),
                      Load(f64, b + at + column + i % vectors * double_lanes));
        }
      }
      MXTC_UNROLL for (int i = 0; i < rows * vectors; ++i) {
        const ptrdiff_t at = (first + i / vectors) * width + column + i % vectors * double_lanes;
        sums[i].finish(target, at, Set(f64, 1));
      }
    }
  });
}

template <class Sum>
HWY_NOINLINE void sum_cut_groups(const Stretch& stretch, const double* units,
                                 const typename Sum::Target target) {
  const double* a = stretch.a.doubles.data() + stretch.first * width;
  const double* b = stretch.b.doubles.data() + stretch.first * width;
  const ptrdiff_t length = (stretch.last - stretch.first) * width;
  const ptrdiff_t group = stretch.scheme.design.datapath.group * width;
  const bool down = stretch.scheme.cuts_down();
  for (int row = 0; row < stretch.rows; ++row, ++a) {
    const double* unit = units + row * width;
    Sum sums[4];
    Doubles inverses[4];
    MXTC_UNROLL for (int v = 0; v < 4; ++v) {
      sums[v].start(target);
      inverses[v] = invert(Load(f64, unit + v * double_lanes));
    }
    for (ptrdiff_t first = 0; first < length; first += group) {
      Doubles terms[4];
      MXTC_UNROLL for (int v = 0; v < 4; ++v) {
        terms[v] = Set(f64, a[first]) * Load(f64, b + first + v * double_lanes);
      }
      for (ptrdiff_t at = first + width; at < first + group; at += width) {
        MXTC_UNROLL for (int v = 0; v < 4; ++v) {
          terms[v] = MulAdd(Set(f64, a[at]), Load(f64, b + at + v * double_lanes), terms[v]);
        }
      }
      MXTC_UNROLL for (int v = 0; v < 4; ++v) {
        sums[v].add(cut(terms[v] * inverses[v], down), Set(f64, 1));
      }
    }
    MXTC_UNROLL for (int v = 0; v < 4; ++v) {
      sums[v].finish(target, row * width + v * double_lanes, Load(f64, unit + v * double_lanes));
    }
  }
}

template <class Sum>
void sum_doubles(const Stretch& stretch, const double* units, const typename Sum::Target& target) {
  units != nullptr ? sum_cut_groups<Sum>(stretch, units, target)
                   : sum_products<Sum>(stretch, target);
}

// Toward zero, for values that fit. On x86 Highway's ConvertTo spends three more instructions on
// those that do not.
HWY_INLINE Ints truncate(Floats x) {
#if HWY_TARGET == HWY_AVX3
  return {_mm512_cvttps_epi32(x.raw)};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_cvttps_epi32(x.raw)};
#else
  return ConvertTo(i32, x);
#endif
}

template <bool down>
HWY_NOINLINE void sum_cut_floats(const Stretch& stretch, const double* units, int product_top,
                                 double* totals) {
  const float* a = stretch.a.floats.data() + stretch.first * width;
  const float* b = stretch.b.floats.data() + stretch.first * width;
  const ptrdiff_t length = (stretch.last - stretch.first) * width;
  const ptrdiff_t run = stretch.scheme.cut_products_per_sum * width;
  // Above this unit every product is cut alike, and below the other every product is zero.
  const Doubles largest_unit = Set(f64, power_of_two(product_top + 1));
  const auto inverse = [&](ptrdiff_t at) HWY_ATTR {
    return DemoteTo(half_f32, invert(min_power(max_power(Load(f64, units + at), Set(f64, 0x1p-126)),
                                               largest_unit)));
  };
  for_row_groups<register_rows / 2>(
      stretch.rows, [&]<int rows>(ptrdiff_t first, Rows<rows>) HWY_ATTR {
        constexpr int vectors = 2 * rows;
        Floats inverses[vectors];
        MXTC_UNROLL for (int i = 0; i < vectors; ++i) {
          const ptrdiff_t at = first * width + i * float_lanes;
          inverses[i] = Combine(f32, inverse(at + double_lanes), inverse(at));
        }
        for (ptrdiff_t from = 0; from < length; from += run) {
          Ints sums[vectors];
          MXTC_UNROLL for (Ints& sum : sums) sum = Zero(i32);
          for (ptrdiff_t at = from; at < from + run; at += width) {
            MXTC_UNROLL for (int i = 0; i < vectors; ++i) {
              const Floats term = Set(f32, a[at + first + i / 2]) *
                                  Load(f32, b + at + i % 2 * float_lanes) * inverses[i];
              sums[i] = pinned(sums[i] + truncate(down ? Floor(term) : term));
            }
          }

          MXTC_UNROLL for (int i = 0; i < 2 * vectors; ++i) {
            const ptrdiff_t at = first * width + i * double_lanes;
            Store(MulAdd(widen(sums[i / 2], i % 2), Load(f64, units + at), Load(f64, totals + at)),
                  f64, totals + at);
          }
        }
      });
}

// The largest of a lane's four bytes.
HWY_INLINE Ints largest_byte(Bytes bytes) {
  const Bytes pairs = Max(bytes, BitCast(u8, ShiftLeft<16>(BitCast(i32, bytes))));
  const Bytes all = Max(pairs, BitCast(u8, ShiftLeft<8>(BitCast(i32, pairs))));
  return BitCast(i32, ShiftRight<24>(BitCast(RebindToUnsigned<decltype(i32)>(), all)));
}

// Raises `exponents` to those of the terms in `count` positions from `first`, within one block.
HWY_INLINE void take_term_exponents(const Stretch& stretch, int first, int count,
                                    int32_t* exponents) {
  const int32_t* a = stretch.a.exponents.data() + first / 4 * width;
  const int32_t* b = stretch.b.exponents.data() + first / 4 * width;
  const int32_t* a_scales =
      stretch.a.scale_exponents.data() + stretch.scheme.block_of(first) * width;
  const int32_t* b_scales =
      stretch.b.scale_exponents.data() + stretch.scheme.block_of(first) * width;
  const ptrdiff_t length = ceil_div(count, 4) * width;
  // A step of one or two lanes takes only some bytes of a lane.
  const uint32_t taken = count >= 4 ? ~0U : ((1U << 8 * count) - 1) << first % 4 * 8;
  const Bytes mask = BitCast(u8, Set(i32, static_cast<int32_t>(taken)));
  for_row_groups<register_rows>(stretch.rows, [&]<int rows>(int row, Rows<rows>) HWY_ATTR {
    Bytes largest[2 * rows];
    MXTC_UNROLL for (Bytes& each : largest) each = Zero(u8);
    for (ptrdiff_t at = 0; at < length; at += width) {
      MXTC_UNROLL for (int i = 0; i < 2 * rows; ++i) {
        const Ints sums = Set(i32, a[at + row + i / 2]) + Load(i32, b + at + i % 2 * float_lanes);
        largest[i] = pinned(Max(largest[i], BitCast(u8, sums)));
      }
    }
    MXTC_UNROLL for (int i = 0; i < 2 * rows; ++i) {
      const Ints sum = largest_byte(And(largest[i], mask));
      const Ints exponent =
          sum + Set(i32, a_scales[row + i / 2]) + Load(i32, b_scales + i % 2 * float_lanes);
      int32_t* to = exponents + row * width + i * float_lanes;
      // With a zero in every product, bit 7 of `sum` is clear, and this makes the exponent
      // negative.
      const Ints dropped = ShiftLeft<23>(AndNot(sum, Set(i32, 2 * nonzero_exponent)));
      Store(Max(Load(i32, to), exponent - dropped), i32, to);
    }
  });
}

}  // namespace

void add_double_terms(const Stretch& stretch, const double* units, double* sums) {
  sum_doubles<PlainSum>(stretch, units, {sums});
}

void split_double_terms(const Stretch& stretch, const double* units, int split, double* high,
                        double* low) {
  sum_doubles<SplitSum>(stretch, units, {0x1.8p52 * power_of_two(split), high, low});
}

void add_float_terms(const Stretch& stretch, const double* units, int product_top, double* sums) {
  stretch.scheme.cuts_down() ? sum_cut_floats<true>(stretch, units, product_top, sums)
                             : sum_cut_floats<false>(stretch, units, product_top, sums);
}

void align(const Stretch& stretch, double* accumulators, double* units) {
  const Design& design = stretch.scheme.design;
  const int count = stretch.rows * width;
  constexpr int below_every_term = -400;
  HWY_ALIGN int32_t exponents[width * width];
  const Ints floor = Set(i32, design.datapath.align_floor.value_or(below_every_term));
  for (int at = 0; at < count; at += float_lanes) Store(floor, i32, exponents + at);
  for (int k = stretch.first; k < stretch.last; k += design.lanes_per_block()) {
    take_term_exponents(stretch, k, design.lanes_per_block(), exponents);
  }

  const Doubles kept = Set(f64, power_of_two(-*design.datapath.align_bits));
  const Doubles least_normal = Set(f64, power_of_two(design.accumulator.layout().min_exponent()));
  const bool with_accumulator = design.aligns_accumulator();
  const bool down = stretch.scheme.cuts_down();
  for (int at = 0; at < count; at += double_lanes) {
    const auto exponent = PromoteTo(i64, Load(Half<decltype(i32)>(), exponents + at));
    Doubles unit = BitCast(f64, ShiftLeft<52>(exponent + Set(i64, 1023)));
    if (with_accumulator) {
      const Doubles old = Load(f64, accumulators + at);
      // The upper limit only matters to specials, which the cut must keep.
      const Doubles own = min_power(max_power(binade(old), least_normal), Set(f64, 0x1p128));
      unit = max_power(unit, IfThenZeroElse(old == Zero(f64), own));
    }
    unit *= kept;
    if (with_accumulator) {
      const Doubles old = Load(f64, accumulators + at);
      Store(cut(old * invert(unit), down) * unit, f64, accumulators + at);
    }
    Store(unit, f64, units + at);
  }
}

}  // namespace mxtc::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mxtc::kernels {

HWY_EXPORT(add_double_terms);
HWY_EXPORT(split_double_terms);
HWY_EXPORT(add_float_terms);
HWY_EXPORT(align);

void add_double_terms(const Stretch& stretch, const double* units, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_double_terms)(stretch, units, sums);
}

void split_double_terms(const Stretch& stretch, const double* units, int split, double* high,
                        double* low) {
  HWY_DYNAMIC_DISPATCH(split_double_terms)(stretch, units, split, high, low);
}

void add_float_terms(const Stretch& stretch, const double* units, int product_top, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_float_terms)(stretch, units, product_top, sums);
}

void align(const Stretch& stretch, double* accumulators, double* units) {
  HWY_DYNAMIC_DISPATCH(align)(stretch, accumulators, units);
}

}  // namespace mxtc::kernels
#endif
