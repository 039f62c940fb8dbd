// Chooses, for one tile, the fastest kernels that its ranges prove to give the reference's bits.
#pragma once

#include "kernels/gemm.h"
#include "kernels/ranges.h"

namespace mxtc::kernels {

struct Method {
  GemmPath path = GemmPath::reference;
  bool aligns = false;          // false too where alignment can cut nothing
  bool adds_in_place = false;   // the accumulator plus a step's terms is exact in a double
  bool stores = true;           // false where storing a sum cannot change it
  bool overflows = true;        // whether the accumulator may
  bool underflows = true;       // whether a sum may have bits below the least subnormal
  bool has_specials = true;     // whether an element is infinite
  bool rounds_plainly = false;  // to nearest even, from at most 52 bits, unless it overflows
  bool flushes = false;         // whether it may have a subnormal to flush
  bool wide = false;            // a fixed or exact accumulator needs two doubles
  int product_top = 0;          // no scaled product is above 2^product_top
  int sum_split = 0;          // split_doubles: the high part of a sum is a multiple of 2^sum_split
  int accumulator_split = 0;  // wide: likewise
  int grid = 0;               // a fixed or exact accumulator rounds to multiples of 2^grid
};

// `c` holds the exponents of the values that the accumulators start from.
Method choose_method(const Scheme& scheme, int64_t k, const PanelRanges& a, const PanelRanges& b,
                     std::optional<Range> c);

}  // namespace mxtc::kernels
