// Fits a technology table's coefficients to measured designs.
#pragma once

#include <optional>

#include "cost/activity.h"
#include "cost/technology.h"

namespace mxtc {

struct Observation {
  Design design;
  std::optional<Grid> core;          // absent: a dot unit
  std::vector<Activity> activities;  // one for each of the cost's energies
  Cost cost;
};

// Sets the areas, delays, energies and leakage. Errors count relative to each design's total.
void fit_technology(std::span<const Observation> observations, Technology& technology);

}  // namespace mxtc
