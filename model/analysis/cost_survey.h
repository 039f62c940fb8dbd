// The designs that a technology table is fitted to, and others to check it on.
#pragma once

#include "config/config.h"
#include "cost/figures.h"

namespace mxtc {

struct SurveyDesign {
  Config config;
  bool is_core = false;  // or else the dot unit alone

  std::optional<Grid> core() const {
    return is_core ? std::optional(Grid{config.array.rows, config.array.columns}) : std::nullopt;
  }
};

// Some presets and small cores, then `count` random dot units. Most of these have few lanes, which
// show each part's cost as well as many do, and are quick to synthesize. A longer list extends a
// shorter one.
std::vector<SurveyDesign> fitting_designs(int count);

// `count` random dot units of up to about 15,000 GE, or 100,000 if `large`, and a small core for
// every ten.
std::vector<SurveyDesign> checking_designs(int count, uint64_t seed, bool large = false);

}  // namespace mxtc
