#include "numerics/widths.h"

#include <algorithm>

namespace mxtc {
namespace {

// The exponent of the last bit of a type's smallest value.
int last_bit(const CodeTable& table) { return table.min_exponent - table.fraction_bits; }

// An integer type reaches -2, which is past its largest value.
Exact largest_magnitude(ElementType type) {
  return type.is_integer() ? Exact(2, 0) : code_table(type).top();
}

}  // namespace

Widths derive_widths(const Design& design) {
  const Accumulator& accumulator = design.accumulator;
  const CodeTable& scales = code_table(design.a.scale);
  const Exact largest_product =
      largest_magnitude(design.a.element) * largest_magnitude(design.b.element);
  const int product_last_bit =
      last_bit(code_table(design.a.element)) + last_bit(code_table(design.b.element));

  Widths widths;
  widths.group_sum_bits =
      largest_product.floor_log2() - product_last_bit + ceil_log2(design.datapath.group) + 2;

  int flag_bits = 0;
  switch (accumulator.kind) {
    case AccumulatorKind::floating: widths.accumulator_bits = accumulator.layout().bits(); break;
    case AccumulatorKind::fixed:
      widths.accumulator_bits = accumulator.bits;
      widths.accumulator_fraction_bits = accumulator.fraction_bits;
      flag_bits = 1;
      break;
    case AccumulatorKind::exact: {
      // One spare bit covers terms that `down` alignment moves away from zero.
      const int64_t products = design.promotes() ? accumulator.promote_every : max_k;
      int top = (largest_product * scales.top() * scales.top()).floor_log2() + 1;
      if (design.datapath.align_bits && design.datapath.align_floor) {
        top = std::max(top, *design.datapath.align_floor - *design.datapath.align_bits + 1);
      }
      top += ceil_log2(products);
      int bottom = product_last_bit + 2 * last_bit(scales);
      if (!design.promotes()) {  // the accumulator also holds c
        top = std::max(top, fp32.max_exponent()) + 1;
        bottom = std::min(bottom, fp32.min_exponent() - fp32.mantissa_bits);
      }
      widths.accumulator_bits = top - bottom + 2;
      widths.accumulator_fraction_bits = -bottom;
      flag_bits = 2;
      break;
    }
  }
  widths.state_bits = widths.accumulator_bits + flag_bits + (design.promotes() ? fp32.bits() : 0);
  widths.interleave = 3;
  widths.latency = 5;
  return widths;
}

}  // namespace mxtc
