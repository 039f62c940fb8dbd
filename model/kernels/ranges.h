// The cheap look at a panel's data on which every fast path's proof rests.
#pragma once

#include <span>

#include "kernels/scheme.h"
#include "numerics/gemm.h"

namespace mxtc::kernels {

// Numbers that are multiples of 2^low and at most 2^top in magnitude.
struct Range {
  int low = 0;
  int top = 0;

  int bits() const { return top - low; }
  bool within(int least, int most) const { return low >= least && top <= most; }
  friend Range operator*(Range a, Range b) { return {a.low + b.low, a.top + b.top}; }
};

// Of the finite values in some rows of an operand.
struct PanelRanges {
  Range elements;
  Range scales;
  uint32_t nan_rows = 0;  // a bit for each row whose every output is NaN
  bool has_infinity = false;
};

// `rows` has at most 32 rows.
PanelRanges find_ranges(const MatrixView& rows, const Format& format, const IntegerCodes& integers,
                        bool infinity_gives_nan);

// The exponents of the least and greatest finite magnitudes other than zero; absent with none.
// The length is a multiple of the tile's width.
std::optional<Range> find_exponents(std::span<const float> values);

}  // namespace mxtc::kernels
