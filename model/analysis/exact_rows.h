// An operand's rows as exact doubles, whether it is quantized or not.
#pragma once

#include <array>
#include <vector>

#include "numerics/tensor.h"

namespace mxtc {

class ExactRows {
 public:
  explicit ExactRows(Tensor tensor);

  const Shape& shape() const { return shape_of(tensor_); }
  // The doubles that a row takes: K, padded with zeros for compensated_dot().
  int64_t padded_length() const;
  // Writes a row without its tensor factor, and returns that. Rows count through the batches.
  double decode(int64_t row, double* values) const;
  // Each row's sum of squares, which is not finite if the row holds a NaN or an infinity.
  std::vector<double> energies() const;

 private:
  Tensor tensor_;
  std::array<double, 256> elements_{};
  std::array<double, 256> scales_{};
};

}  // namespace mxtc
