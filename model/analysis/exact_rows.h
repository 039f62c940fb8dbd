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
  // Part of a row, from the start of a block, without its tensor factor and padded with zeros.
  // Rows count through the batches.
  void decode(int64_t row, int64_t first, std::span<double> values) const;
  double factor(int64_t row) const;
  // Each row's sum of squares, which is not finite if the row holds a NaN or an infinity.
  std::vector<double> energies() const;

 private:
  Tensor tensor_;
  std::array<double, 256> elements_{};
  std::array<double, 256> scales_{};
};

}  // namespace mxtc
