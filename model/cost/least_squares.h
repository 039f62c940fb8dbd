// Least squares with no coefficient below zero.
#pragma once

#include <span>
#include <vector>

namespace mxtc {

class NonNegativeLeastSquares {
 public:
  explicit NonNegativeLeastSquares(size_t unknowns)
      : gram_(unknowns, std::vector<double>(unknowns)), moments_(unknowns) {}

  // Asks for row . x = target, and counts a miss of `tolerance` as one.
  void add(std::span<const double> row, double target, double tolerance);
  // An unknown that no row uses is zero.
  std::vector<double> solve() const;

 private:
  std::vector<std::vector<double>> gram_;
  std::vector<double> moments_;
};

}  // namespace mxtc
