// The accumulator policies, as passes over a tile of values that are held in doubles.
#pragma once

#include "kernels/method.h"

namespace mxtc::kernels {

// `count` numbers, each `high` plus `low`. `low` is null where one double is enough.
struct Numbers {
  double* high = nullptr;
  double* low = nullptr;
  int count = 0;
};

// Adds a step's sums, rounding to odd unless the accumulators are wide, and clears `sums.high`.
void add_sums(const Numbers& sums, const Numbers& accumulators);

// Stage 5, in place.
void store_sums(const Accumulator& accumulator, const Method& method, const Numbers& sums);

// Adds the accumulators to the FP32 sums with one rounding, and clears them.
void promote(AccumulatorKind kind, const Numbers& accumulators, float* outer);

}  // namespace mxtc::kernels
