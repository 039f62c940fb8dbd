// The kernels that add the terms of steps to a tile of sums. A tile is [row of A][row of B], and is
// always `width` wide. Each kernel is exact where method.cpp chooses it.
#pragma once

#include "kernels/panel.h"

namespace mxtc::kernels {

// Positions [first, last) of two panels, which are whole steps.
struct Stretch {
  const Scheme& scheme;
  const Panel& a;
  const Panel& b;
  int rows;
  int first;
  int last;
};

// Each step ends in one FP32 multiply-add, which is the accumulator's rounding.
void accumulate_fused(const Stretch& stretch, float* accumulators);

// Whole steps, with no alignment, for a method that rounds plainly.
// If it `watches` and meets an overflow, it returns false and leaves the accumulators spoilt.
bool accumulate_integers(const Stretch& stretch, bool watches, double* accumulators);
// Whole steps of a design that aligns its products and its accumulator, and rounds toward zero.
void accumulate_fused_floats(const Stretch& stretch, float* accumulators);

// Given `units`, the stretch is one step, and each term is cut to a multiple of its output's unit.
void add_integer_terms(const Stretch& stretch, const double* units, double* sums);
void add_double_terms(const Stretch& stretch, const double* units, double* sums);
// For groups of one. No product is above 2^product_top.
void add_float_terms(const Stretch& stretch, const double* units, int product_top, double* sums);
// Sets one step's sum as two doubles, parted at 2^split, or at that many units.
void split_double_terms(const Stretch& stretch, const double* units, int split, double* high,
                        double* low);

// Finds each output's unit, 2^(E - align_bits), for one step, and cuts an aligned accumulator to
// it.
void align(const Stretch& stretch, double* accumulators, double* units);

}  // namespace mxtc::kernels
