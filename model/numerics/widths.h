// Every internal width and pipeline depth of a design. The model, the RTL export and the cost
// model all take them from here.
#pragma once

#include "numerics/design.h"

namespace mxtc {

// The hardware adds exponent fields as they are coded, with 1 in place of a subnormal's 0. Such a
// sum is called raw here. Widths of magnitudes leave out the sign.
struct Widths {
  // scale_decoder: the product of two scales
  int scale_significand_bits = 0;
  int scale_exponent_bits = 0;  // raw
  int scale_bias = 0;           // raw minus nominal

  // multiplier_array: the product of two elements
  int product_significand_bits = 0;
  int product_exponent_bits = 0;  // raw
  int product_bias = 0;

  // adder_tree
  int group_sum_bits = 0;  // a signed, exact sum of `group` products, before the scales
  int term_lanes = 0;      // `group`; a whole block's lanes when alignment is exact
  int terms = 0;
  bool product_terms = false;  // each product is aligned on its own, by its own exponent
  int term_bits = 0;           // a term's magnitude, before its scales' significand
  int term_fraction_bits = 0;  // of a scaled term, below its nominal exponent
  int aligned_bits = 0;        // a term's magnitude after alignment
  int tree_rows = 0;           // carry-save rows in the tree's second register, if it has one
  int tree_bits = 0;           // the signed sum of a step's terms, an aligned accumulator included
  int tree_fraction_bits = 0;  // of that sum, below the exponent that goes with it
  int lowest_exponent = 0;     // the range of that exponent, nominal
  int highest_exponent = 0;

  // accumulator
  int exponent_bits = 0;     // of the signed exponents from the tree onward
  int exponent_bias = 0;     // those hold nominal + this, which is a float accumulator's bias
  int sum_bits = 0;          // float: the magnitude that is normalised and rounded
  int accumulator_bits = 0;  // float: the whole layout; otherwise two's complement, without flags
  int accumulator_fraction_bits = 0;  // fixed and exact
  int state_bits = 0;                 // the raw state of one output: see state.h

  // The pipeline. The last `interleave` of a dot unit's registers are its accumulator loop.
  int tree_registers = 0;  // 1 when a step is one term that needs no scaling or alignment, else 2
  int registers = 0;       // cycles from a dot unit taking a step to its result being valid
  int interleave = 0;  // outputs that take turns in a dot unit, so cycles between an output's steps
  int latency = 0;     // cycles that the array adds to a tile's steps: the command, and the drain

  // The first register of the loop, counted from 0.
  constexpr int loop_entry() const { return registers - interleave; }
};

Widths derive_widths(const Design& design);

// The cycles that an array takes over `blocks` blocks of rows x columns outputs, `steps` steps
// each. Blocks go through in passes of `interleave`, back to back. A short last pass waits for the
// loop after every step but its last.
constexpr int64_t array_cycles(const Widths& widths, int64_t blocks, int64_t steps) {
  return round_up(blocks, widths.interleave) * (steps - 1) + blocks + widths.latency;
}

}  // namespace mxtc
