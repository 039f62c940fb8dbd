// The reference stages of one step, in the order of docs/arithmetic.md. Each reads what earlier
// ones left in a Step, so that a pipeline can carry one Step along and call a stage at a time.
//
//   const Stages stages(design);
//   Step step(design);
//   stages.run(operands, accumulator, step);  // step.stored is the new accumulator
#pragma once

#include <optional>
#include <vector>

#include "numerics/design.h"
#include "numerics/product.h"

namespace mxtc {

// `lanes` codes and blocks_per_step() scales of each operand. Scales are not read when the format
// has none.
struct StepOperands {
  const uint8_t* a = nullptr;
  const uint8_t* b = nullptr;
  const uint8_t* a_scales = nullptr;
  const uint8_t* b_scales = nullptr;
};

struct Term {
  Exact value;
  int exponent = 0;  // nominal
  bool dropped = true;
};

struct Step {
  explicit Step(const Design& design);

  // scale_decoder
  std::vector<Product> scales;
  // multiplier_array
  std::vector<Product> products;
  // adder_tree. Its numbers mean nothing when `special` or the accumulator is not finite.
  Special special = Special::none;  // of the products and scales alone
  std::vector<Term> terms;
  std::optional<int> align_exponent;  // E; absent when nothing is aligned
  Exact tree_sum;                     // of the cut terms, without the accumulator
  // accumulator
  Number addend;  // the old accumulator, cut if it is aligned
  Number sum;     // before rounding
  Number stored;
};

class Stages {
 public:
  explicit Stages(const Design& design);

  void scale_decoder(const StepOperands& operands, Step& step) const;
  void multiplier_array(const StepOperands& operands, Step& step) const;
  // Reads `old` only when the design aligns the accumulator.
  void adder_tree(const Number& old, Step& step) const;
  void accumulator(const Number& old, Step& step) const;

  void run(const StepOperands& operands, const Number& old, Step& step) const {
    scale_decoder(operands, step);
    multiplier_array(operands, step);
    adder_tree(old, step);
    accumulator(old, step);
  }

  // `value` as the step's alignment leaves it.
  Exact cut(const Exact& value, const Step& step) const;
  Number product_value(const Product& product) const;
  Number scale_value(const Product& scale) const;
  const Design& design() const { return design_; }

 private:
  Special find_special(const Step& step) const;
  Exact sum_group(const Product* products) const;
  void form_terms(Step& step) const;
  void form_group_term(const Product* products, Product scale, int fraction_bits, Term& term) const;
  Exact sum_terms(const Step& step) const;
  std::optional<int> find_align_exponent(const Number& old, const Step& step) const;

  Design design_;
  const CodeTable* a_table_;
  const CodeTable* b_table_;
  const CodeTable* scale_table_;
  ProductTable product_table_;
  // Sums that fit a machine integer are made in one.
  int group_sum_bits_;
  bool cut_terms_fit_64_bits_;
};

// The sum rounded to the accumulator's grid, before its range is looked at.
Exact round_sum(const Accumulator& accumulator, const Exact& sum);
bool overflows(const Accumulator& accumulator, const Exact& rounded);
// Stage 5: what the accumulator holds after `sum` is stored in it.
Number store(const Accumulator& accumulator, const Number& sum);

}  // namespace mxtc
