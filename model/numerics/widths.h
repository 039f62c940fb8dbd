// Every internal width and pipeline depth of a design. The model, the RTL export and the cost
// model all take them from here.
#pragma once

#include "numerics/design.h"

namespace mxtc {

struct Widths {
  int group_sum_bits = 0;    // a signed, exact sum of `group` products, before the scales
  int accumulator_bits = 0;  // float: the whole layout; otherwise two's complement, without flags
  int accumulator_fraction_bits = 0;  // fixed and exact
  int state_bits = 0;                 // the raw state of one output: see state.h
  int interleave = 0;  // outputs that take turns in a dot unit, so cycles between an output's steps
  int latency = 0;     // cycles from the array taking a last step to its result leaving
};

Widths derive_widths(const Design& design);

// The cycles that an array takes over `blocks` blocks of rows x columns outputs, `steps` steps
// each. Blocks go through in passes of `interleave`, back to back; a short pass takes as long.
constexpr int64_t array_cycles(const Widths& widths, int64_t blocks, int64_t steps) {
  return round_up(blocks, widths.interleave) * steps + widths.latency;
}

}  // namespace mxtc
