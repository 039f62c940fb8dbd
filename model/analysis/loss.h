// How much total SQNR a design loses against an exact accumulator on the same operands.
#pragma once

#include "analysis/accuracy.h"
#include "numerics/quantize.h"

namespace mxtc {

struct Loss {
  double overall_db = 0;
  double median_row_db = 0;
  double worst_row_db = 0;
  double median_row_accumulation_sqnr_db = 0;
  double exact_sqnr_db = 0;  // the total SQNR of an exact accumulator: the quantization floor
};

// An operand that arrived quantized shows no quantization error, so it is given the one that its
// format has on Gaussian data. That error is partly a gain, and partly independent noise.
struct AssumedError {
  double gain = 0;
  std::vector<double> row_noise;  // the power in each output of a row; empty when there is none
};

AssumedError assume_error(const Baseline& baseline, const std::optional<Format>& a_arrived,
                          const std::optional<Format>& b_arrived, const QuantizeRules& rules);

Loss measure_loss(const Baseline& baseline, const AssumedError& assumed, const FloatTensor& d,
                  const Output& output);

}  // namespace mxtc
