// The designs that a technology table is fitted to, and others to check it on.
#pragma once

#include "config/config.h"
#include "cost/figures.h"

namespace mxtc {

struct SurveyDesign {
  Config config;
  bool is_core = false;  // or else the dot unit alone
};

// Some presets and small cores, then `count` random dot units. Most of these have few lanes, which
// show each part's cost as well as many do, and are quick to synthesize. A longer list extends a
// shorter one.
std::vector<SurveyDesign> fitting_designs(int count);

// `count` random dot units of up to 64 lanes, and a small core for every eight.
std::vector<SurveyDesign> checking_designs(int count, uint64_t seed);

}  // namespace mxtc
