// Puts the stimulus to a dot unit's streams, with random interleaving, stalls and resets.
#pragma once

#include "cosim/lock_step.h"
#include "verify/coverage.h"
#include "verify/stimulus.h"

namespace mxtc {

class Traffic {
 public:
  Traffic(const Design& design, const Widths& widths, int64_t steps, uint64_t seed);

  Drive next_cycle();
  // After the edge of that cycle.
  void observe(const Drive& drive, const DotUnit& unit);

  // The steps that have been through every stage. They are numbered from 0.
  int64_t completed() const { return entered_.back(); }
  int64_t resets() const { return resets_; }
  // The number of the step that a register took last, and that step.
  int64_t number_in(int index) const { return entered_[index] - 1; }
  const TestStep& step(int64_t number) const { return issued(number).step; }
  const Coverage& coverage() const { return coverage_; }

 private:
  struct Issued {
    TestStep step;
    DotState after;
    StepTag tag;
  };

  Issued& issued(int64_t number) { return history_[number % history_length]; }
  const Issued& issued(int64_t number) const { return history_[number % history_length]; }
  void draw(int output);
  void issue();
  void change_weather();
  void start_again();
  bool happens(int sixteenths) { return sixteenths != 0 && random_.between(0, 15) < sixteenths; }

  static constexpr int history_length = 32;  // more than any pipeline holds

  const Widths& widths_;
  const int64_t steps_;
  Random random_;
  Stimulus stimulus_;
  Coverage coverage_;
  // Each output's next step is drawn early, since it shows whether the one before is a last.
  std::vector<Issued> upcoming_;
  std::vector<Issued> history_;
  int output_ = 0;
  int64_t issued_ = 0;
  std::vector<int64_t> entered_;  // the steps that have entered each register
  int64_t resets_ = 0;

  // For a while, the chances in 16 that each stream stalls and that an idle output skips its turn.
  struct Weather {
    int cycles_left = 0;
    int step = 0;
    int state = 0;
    int result = 0;
    int skip = 0;
    bool ends_in_reset = false;
  } weather_;
};

}  // namespace mxtc
