// Area, delay and energy of a configuration, estimated at once from a technology table.
//
//   const CostModel model(config);
//   const double picojoules = model.energy(work, measure_activity(gemm)).total();
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cost/counters.h"
#include "numerics/gemm.h"

namespace mxtc {

// What a GEMM's data do to the energy of a step.
struct Activity {
  double nonzero_products = 0;  // a fraction of all products
};

// From a seeded sample of the operands; it takes a few milliseconds at most.
Activity measure_activity(const Gemm& gemm);
// That of Gaussian operands, which stands in for a GEMM of shapes only.
Activity default_activity(const Config& config);

constexpr auto energy_components =
    std::to_array<std::string_view>({"scale_decoder", "multiplier_array", "adder_tree",
                                     "accumulator", "control", "scratchpad", "dram", "leakage"});

// Picojoules, in the order of energy_components.
struct Energy : std::array<double, energy_components.size()> {
  double total() const {
    double sum = 0;
    for (const double part : *this) sum += part;
    return sum;
  }
};

class CostModel {
 public:
  // Throws if the configuration's technology table cannot be read.
  explicit CostModel(const Config& config);

  double area_ge() const;    // of the core's logic, without the scratchpad
  double clock_mhz() const;  // the configuration's, or what the estimated delay allows
  Energy energy(const WorkCounts& work, const Activity& activity) const;

  // A line for each source of coefficients, for reports.
  std::vector<std::string> sources() const;
  // Such as a clock that is faster than the estimated delay allows.
  std::vector<std::string> warnings() const;
};

}  // namespace mxtc
