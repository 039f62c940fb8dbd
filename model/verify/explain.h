// A step of the reference, stage by stage, for people to read.
#pragma once

#include <string>
#include <vector>

#include "io/table.h"
#include "numerics/dot.h"

namespace mxtc {

// The shortest digits that identify it. One that no double holds begins with ~.
std::string to_decimal(const Number& number);

// What a step's numbers are worth, beyond those that Step holds.
class StepAccount {
 public:
  StepAccount(const Stages& stages, const StepView& view) : stages_(stages), view_(view) {}

  // The terms' sum before alignment, or the special among them.
  Number exact_sum() const;
  // What the step added, less exact_sum(), for a step that ends finite: in all, then by cause.
  Exact error() const { return alignment_error() + store_error() + promotion_error(); }
  Exact alignment_error() const;
  Exact store_error() const;
  Exact promotion_error() const;
  // The exponent of the last bit that the accumulator keeps of the sum.
  int stored_last_bit() const;
  // Such as "overflow" and "3 lost".
  std::vector<std::string> events() const;

 private:
  const Stages& stages_;
  const StepView& view_;
};

// With every column flush left.
std::string indented_table(const std::vector<TableRow>& rows, int indent);

std::string explain_step(const Stages& stages, const StepView& view, bool promoted);

}  // namespace mxtc
