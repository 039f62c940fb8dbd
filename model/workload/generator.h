// Seeded random matrices. A value depends only on the generator, its row and its column: not on
// the shape, the threads or the CPU. So a longer K extends the same data.
//
//   const FloatTensor x = generate({.distribution = Distribution::heavy_tailed, .seed = 1}, {4,
//   k});
#pragma once

#include <optional>
#include <vector>

#include "numerics/tensor.h"

namespace mxtc {

// What is drawn, before `scale` and `offset`.
enum class Distribution : uint8_t {
  normal,        // of variance 1
  uniform,       // between -1 and 1
  same_sign,     // the magnitude of a normal
  heavy_tailed,  // Student's t, scaled to variance 1
};

// Multiplies the values where the rows cross the columns. Those past the shape are ignored.
struct Outliers {
  std::optional<std::vector<int64_t>> rows{};     // absent: all
  std::optional<std::vector<int64_t>> columns{};  // absent: chosen at random
  double column_fraction = 1;                     // the chance of each being chosen
  float gain = 1;
};

struct Generator {
  Distribution distribution = Distribution::normal;
  uint64_t seed = 0;
  float scale = 1;
  float offset = 0;
  float degrees_of_freedom = 3;  // of heavy_tailed; above 2
  double sparsity = 0;           // the chance of a zero
  std::vector<Outliers> outliers{};
};

// Rows are counted through any batches. There may be 2^32 of them, and as many columns.
FloatTensor generate(const Generator& generator, const Shape& shape);

}  // namespace mxtc
