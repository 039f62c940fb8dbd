// Puts a supply of steps to a dot unit's streams, with random stalls and resets.
#pragma once

#include "cosim/lock_step.h"
#include "cosim/step_supply.h"

namespace mxtc {

class Traffic {
 public:
  Traffic(StepSupply& supply, const Widths& widths, int64_t steps, uint64_t seed);

  Drive next_cycle();
  // After the edge of that cycle.
  void observe(const Drive& drive, const DotUnit& unit);

  // The steps that have been through every stage. They are numbered from 0.
  int64_t completed() const { return entered_.back(); }
  int64_t resets() const { return resets_; }
  // The number of the step that a register took last.
  int64_t number_in(int index) const { return entered_[index] - 1; }

 private:
  StepTag tag(int64_t number) const;
  void change_weather();
  bool happens(int sixteenths) { return sixteenths != 0 && random_.between(0, 15) < sixteenths; }

  StepSupply& supply_;
  const Widths& widths_;
  const int64_t steps_;
  Random random_;
  std::vector<int64_t> entered_;  // the steps that have entered each register
  int64_t resets_ = 0;
  int64_t taken_before_reset_ = 0;

  // For a while, the chances in 16 that each stream stalls.
  struct Weather {
    int cycles_left = 0;
    int step = 0;
    int state = 0;
    int result = 0;
    bool ends_in_reset = false;
  } weather_;
};

}  // namespace mxtc
