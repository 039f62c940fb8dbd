// What a GEMM's data do to the energy of a step.
#pragma once

#include "cost/passes.h"

namespace mxtc {

// Means over the cycles of one dot unit. But for the first, each is how often a bit changes from
// one cycle to the next: 0.5 for a random one.
struct Activity {
  double nonzero_products = 0;  // a fraction of all products
  double scales = 0;
  double elements = 0;
  double product_signs = 0;
  double product_significands = 0;
  double sum_sign = 0;  // of the adder tree's sum
  double accumulator = 0;
  double outer_sum = 0;
  // These count bits, because the words that they lie in are mostly empty.
  double product_bits = 0;  // of a product's magnitude, in fixed point
  double sum_bits = 0;      // of the magnitude of the adder tree's sum
};

// From the reference's values. There is at least one pass.
Activity measure_activity(const Passes& passes);
// From a seeded sample of the operands; it takes about a millisecond.
Activity measure_activity(const Gemm& gemm);
// That of Gaussian operands stands in for a GEMM of shapes only.
Activity default_activity(const Config& config);
// That, and then those of the other standard data.
std::vector<Activity> standard_activities(const Config& config);

}  // namespace mxtc
