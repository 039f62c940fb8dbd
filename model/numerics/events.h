// What happened to the numbers in a run of steps.
#pragma once

#include <cstdint>

#include "numerics/stages.h"

namespace mxtc {

struct StepEvents {
  int zero_products = 0;
  int lost_terms = 0;      // non-zero, and cut to zero by alignment; the accumulator may be one
  bool overflow = false;   // the rounded sum was out of range
  bool underflow = false;  // float: inexact and below the normal range; fixed: became zero
  bool swamped = false;    // the terms' sum was not zero, yet the accumulator did not change
};

// The events of a step that Stages::run has filled in, from the accumulator `old`.
StepEvents find_events(const Stages& stages, const Number& old, const Step& step);

}  // namespace mxtc
