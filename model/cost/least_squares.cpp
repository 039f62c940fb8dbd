#include "cost/least_squares.h"

#include <algorithm>
#include <numeric>

namespace mxtc {

void NonNegativeLeastSquares::add(std::span<const double> row, double target, double tolerance) {
  const double weight = 1 / (tolerance * tolerance);
  for (size_t i = 0; i < row.size(); ++i) {
    moments_[i] += weight * row[i] * target;
    for (size_t j = 0; j < row.size(); ++j) gram_[i][j] += weight * row[i] * row[j];
  }
}

// Coordinate descent on the normal equations, which is plenty for a few dozen unknowns.
std::vector<double> NonNegativeLeastSquares::solve() const {
  constexpr int most_sweeps = 100'000;
  constexpr double least_gain = 1e-16;
  std::vector<double> x(moments_.size());
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double gain = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      const std::vector<double>& row = gram_[i];
      if (row[i] == 0) continue;
      const double slope = moments_[i] - std::inner_product(row.begin(), row.end(), x.begin(), 0.0);
      const double step = std::max(slope / row[i], -x[i]);
      x[i] += step;
      gain += step * step * row[i];
    }
    if (gain < least_gain) break;
  }
  return x;
}

}  // namespace mxtc
