#include "verify/reach.h"

#include "numerics/widths.h"

namespace mxtc {
namespace {

Exact most_negative(ElementType type) {
  return type.is_integer() ? Exact(-2, 0) : -code_table(type).top();
}

}  // namespace

Interval bit_range(FloatLayout layout) {
  return {layout.min_exponent() - layout.mantissa_bits, layout.max_exponent()};
}

Interval bit_range(const CodeTable& table) {
  return {table.min_exponent - table.fraction_bits, table.max_exponent};
}

Reach::Reach(const Design& design) {
  const CodeTable& a = code_table(design.a.element);
  const CodeTable& b = code_table(design.b.element);
  const CodeTable& scale = code_table(design.a.scale);
  const Datapath& datapath = design.datapath;
  largest_product = most_negative(design.a.element) * most_negative(design.b.element);
  smallest_product = std::min(most_negative(design.a.element) * b.top(),
                              a.top() * most_negative(design.b.element));

  term_exponents = {2 * scale.min_exponent, 2 * scale.max_exponent};
  if (datapath.group == 1) {
    term_exponents.low += a.min_exponent + b.min_exponent;
    term_exponents.high += a.max_exponent + b.max_exponent;
  }
  term_bits = {
      bit_range(a).low + bit_range(b).low + 2 * bit_range(scale).low,
      (largest_product * scale.top() * scale.top()).floor_log2() + ceil_log2(datapath.group)};

  tree_bits = term_bits;
  if (datapath.align_bits) {
    const int least =
        std::max(term_exponents.low, datapath.align_floor.value_or(term_exponents.low));
    tree_bits.low = std::max(tree_bits.low, least - *datapath.align_bits);
    // However small a negative term is, `down` leaves one last bit of it.
    if (datapath.align_rounding == Rounding::down) {
      tree_bits.high = std::max(tree_bits.high, tree_bits.low);
    }
  }
  if (!tree_bits.empty()) tree_bits.high += ceil_log2(design.terms_per_step());

  const Accumulator& accumulator = design.accumulator;
  if (accumulator.kind == AccumulatorKind::floating) {
    accumulator_bits = bit_range(accumulator.layout());
    precision = accumulator.mantissa_bits + 1;
  } else {
    const Widths widths = derive_widths(design);
    precision = widths.accumulator_bits - (accumulator.kind == AccumulatorKind::exact ? 2 : 1);
    const int last = -widths.accumulator_fraction_bits;
    accumulator_bits = {last, last + precision - 1};
  }
}

}  // namespace mxtc
