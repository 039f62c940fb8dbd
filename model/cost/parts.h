// The pieces that a design's cost is counted in. A technology table prices each of them.
#pragma once

#include "cost/figures.h"

namespace mxtc {

// Each is one bit wide, but for the last four.
enum class Part : uint8_t {
  clock_pin,     // of a flip-flop; it takes energy in every cycle, and has no area of its own
  register_bit,  // a flip-flop, and the multiplexer that lets it hold
  gate,
  inversion,  // an XOR gate
  multiplexer,
  element_decoder,
  product_gate,
  partial_product,
  product_shift,  // a multiplexer in each of these four kinds of shifter
  aligning_shift,
  accumulator_shift,
  normalizing_shift,
  full_adder,  // in a compressor or a counter
  carry_adder,
  carry_select,  // what a wide adder has besides
  incrementer,
  negation,
  exponent_adder,  // a narrow adder, often of a constant
  e8m0_scales,
  e4m3_scales,
  pipeline_control,  // of one register of the pipeline
  sequencer,
};

constexpr auto part_names =
    std::to_array<std::string_view>({"clock_pin",      "register_bit",      "gate",
                                     "inversion",      "multiplexer",       "element_decoder",
                                     "product_gate",   "partial_product",   "product_shift",
                                     "aligning_shift", "accumulator_shift", "normalizing_shift",
                                     "full_adder",     "carry_adder",       "carry_select",
                                     "incrementer",    "negation",          "exponent_adder",
                                     "e8m0_scales",    "e4m3_scales",       "pipeline_control",
                                     "sequencer"});

using ByPart = KeyedArray<Part, double, part_names.size()>;

// The levels of logic along a path.
enum class Level : uint8_t {
  flip_flop,
  gate,
  multiplier,
  shifter,
  normalizer,
  full_adder,
  carry,
  ripple,
  second_carry,
  negation,
  largest,
  feedback,
  rounder,
  handshake,
  sequencer,
};

constexpr auto level_names = std::to_array<std::string_view>(
    {"flip_flop", "gate", "multiplier", "shifter", "normalizer", "full_adder", "carry", "ripple",
     "second_carry", "negation", "largest", "feedback", "rounder", "handshake", "sequencer"});

using ByLevel = KeyedArray<Level, double, level_names.size()>;

}  // namespace mxtc
