#include "numerics/stages.h"

#include <algorithm>

#include "numerics/widths.h"

namespace mxtc {
namespace {

bool is_negative(const Decoded& code) {
  return code.significand < 0 || code.special == Special::minus_infinity;
}

bool is_zero(const Decoded& code) { return code.significand == 0 && code.special == Special::none; }

Special special_product(const Decoded& a, const Decoded& b) {
  if (a.special == Special::nan || b.special == Special::nan || is_zero(a) || is_zero(b)) {
    return Special::nan;
  }
  return infinity(is_negative(a) != is_negative(b));
}

Product multiply(const Decoded& a, const Decoded& b) {
  const bool finite = (a.special | b.special) == Special::none;
  return {static_cast<int16_t>(a.significand * b.significand),
          static_cast<int16_t>(a.exponent + b.exponent),
          finite ? Special::none : special_product(a, b)};
}

// A fixed accumulator holds [-2^e, 2^e) for this e.
int range_exponent(const Accumulator& fixed) { return fixed.bits - 1 - fixed.fraction_bits; }

Number store_float(const Accumulator& accumulator, Exact rounded) {
  const FloatLayout layout = accumulator.layout();
  if (overflows(accumulator, rounded)) {
    if (accumulator.overflow == Overflow::infinity) return infinity(rounded.is_negative());
    return rounded.is_negative() ? -layout.largest() : layout.largest();
  }
  if (!accumulator.subnormals && rounded.floor_log2() < layout.min_exponent()) return {};
  return rounded;
}

Exact store_fixed(const Accumulator& accumulator, Exact rounded) {
  if (!overflows(accumulator, rounded)) return rounded;
  const Exact limit(1, range_exponent(accumulator));
  if (accumulator.overflow == Overflow::wrap) {
    return rounded - (rounded + limit).rounded(range_exponent(accumulator) + 1, Rounding::down);
  }
  return rounded.is_negative() ? -limit : limit - Exact(1, -accumulator.fraction_bits);
}

}  // namespace

Step::Step(const Design& design)
    : scales(design.blocks_per_step()),
      products(design.datapath.lanes),
      terms(design.terms_per_step()) {}

Stages::Stages(const Design& design)
    : design_(design),
      a_table_(&code_table(design.a.element)),
      b_table_(&code_table(design.b.element)),
      scale_table_(&code_table(design.a.scale)),
      group_fits_64_bits_(derive_widths(design).group_sum_bits <= 64) {}

void Stages::scale_decoder(const StepOperands& operands, Step& step) const {
  const CodeTable& table = *scale_table_;
  for (size_t block = 0; block < step.scales.size(); ++block) {
    step.scales[block] = design_.a.has_scales() ? multiply(table[operands.a_scales[block]],
                                                           table[operands.b_scales[block]])
                                                : Product{1, 0, Special::none};
  }
}

void Stages::multiplier_array(const StepOperands& operands, Step& step) const {
  const CodeTable& a = *a_table_;
  const CodeTable& b = *b_table_;
  const int lanes = design_.datapath.lanes;
  Product* products = step.products.data();
  for (int lane = 0; lane < lanes; ++lane) {
    products[lane] = multiply(a[operands.a[lane]], b[operands.b[lane]]);
  }
}

void Stages::adder_tree(const Number& old, Step& step) const {
  step.special = find_special(step);
  form_terms(step);
  step.align_exponent = find_align_exponent(old, step);
  step.tree_sum = {};
  for (const Term& term : step.terms) step.tree_sum += cut(term.value, step);
}

void Stages::accumulator(const Number& old, Step& step) const {
  step.addend = old;
  if (design_.aligns_accumulator()) step.addend.value = cut(old.value, step);
  const Special special = step.special | old.special;
  step.sum = special == Special::none ? Number(step.addend.value + step.tree_sum) : special;
  step.stored = store(design_.accumulator, step.sum);
}

Exact Stages::cut(const Exact& value, const Step& step) const {
  if (!step.align_exponent) return value;
  return value.rounded(*step.align_exponent - *design_.datapath.align_bits,
                       design_.datapath.align_rounding);
}

Special Stages::find_special(const Step& step) const {
  const bool elements_have_specials = a_table_->has_specials || b_table_->has_specials;
  const int lanes = design_.lanes_per_block();
  Special found = Special::none;
  const Product* products = step.products.data();
  for (const Product& scale : step.scales) {
    Special in_block = Special::none;
    for (int lane = 0; elements_have_specials && lane < lanes; ++lane) {
      in_block = in_block | products[lane].special;
    }
    if (in_block != Special::none && scale.significand == 0) in_block = Special::nan;
    found = found | in_block | scale.special;
    products += lanes;
  }
  return found;
}

// In units of both elements' fraction bits, like a Product.
Exact Stages::sum_group(const Product* products) const {
  const int group = design_.datapath.group;
  if (group_fits_64_bits_) {
    const int least = a_table_->min_exponent + b_table_->min_exponent;
    int64_t sum = 0;
    for (int i = 0; i < group; ++i) {
      sum += int64_t{products[i].significand} << (products[i].exponent - least);
    }
    return {sum, least};
  }
  Exact sum;
  for (int i = 0; i < group; ++i) sum += Exact(products[i].significand, products[i].exponent);
  return sum;
}

void Stages::form_terms(Step& step) const {
  const int group = design_.datapath.group;
  const int terms_per_block = design_.lanes_per_block() / group;
  const int fraction_bits =
      a_table_->fraction_bits + b_table_->fraction_bits + 2 * scale_table_->fraction_bits;
  const Product* products = step.products.data();
  Term* term = step.terms.data();
  for (const Product& scale : step.scales) {
    for (int i = 0; i < terms_per_block; ++i, ++term, products += group) {
      if (group == 1) {
        const int significand = products->significand * scale.significand;
        term->exponent = scale.exponent + products->exponent;
        term->value = Exact(significand, term->exponent - fraction_bits);
        term->dropped = significand == 0;
      } else {
        term->exponent = scale.exponent;
        term->value =
            sum_group(products) * Exact(scale.significand, scale.exponent - fraction_bits);
        term->dropped = scale.significand == 0 ||
                        std::all_of(products, products + group,
                                    [](const Product& each) { return each.significand == 0; });
      }
    }
  }
}

std::optional<int> Stages::find_align_exponent(const Number& old, const Step& step) const {
  if (!design_.datapath.align_bits) return std::nullopt;
  // An absent optional is less than any value.
  std::optional<int> largest = design_.datapath.align_floor;
  for (const Term& term : step.terms) {
    if (!term.dropped && largest < term.exponent) largest = term.exponent;
  }
  if (design_.aligns_accumulator() && !old.value.is_zero()) {
    const int exponent =
        std::max(old.value.floor_log2(), design_.accumulator.layout().min_exponent());
    if (largest < exponent) largest = exponent;
  }
  return largest;
}

Exact round_sum(const Accumulator& accumulator, const Exact& sum) {
  switch (accumulator.kind) {
    case AccumulatorKind::floating:
      return round_to_grid(sum, accumulator.layout().min_exponent(), accumulator.mantissa_bits,
                           accumulator.rounding);
    case AccumulatorKind::fixed:
      return sum.rounded(-accumulator.fraction_bits, accumulator.rounding);
    case AccumulatorKind::exact: break;
  }
  return sum;
}

bool overflows(const Accumulator& accumulator, const Exact& rounded) {
  if (rounded.is_zero()) return false;
  switch (accumulator.kind) {
    case AccumulatorKind::floating:
      return rounded.floor_log2() > accumulator.layout().max_exponent();
    case AccumulatorKind::fixed:
      return rounded.floor_log2() >= range_exponent(accumulator) &&
             rounded != Exact(-1, range_exponent(accumulator));
    case AccumulatorKind::exact: break;
  }
  return false;
}

Number store(const Accumulator& accumulator, const Number& sum) {
  const bool fixed = accumulator.kind == AccumulatorKind::fixed;
  if (!sum.is_finite()) return fixed ? Special::nan : sum.special;
  if (accumulator.kind == AccumulatorKind::exact) return sum;
  Exact rounded = round_sum(accumulator, sum.value);
  return fixed ? store_fixed(accumulator, std::move(rounded))
               : store_float(accumulator, std::move(rounded));
}

}  // namespace mxtc
