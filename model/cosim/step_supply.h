// The steps of a co-simulation in the order of their issue, with the outputs interleaved at random.
// They depend only on the seed, so another thread can draw them while the simulation runs.
#pragma once

#include <future>

#include "verify/coverage.h"
#include "verify/stimulus.h"

namespace mxtc {

struct SuppliedStep {
  TestStep step;
  DotState after;
  int64_t previous = -1;  // the number of the step that it continues; -1 if it starts a sum
  bool last = false;
};

class StepSupply {
 public:
  StepSupply(const Design& design, int interleave, int64_t steps, uint64_t seed, bool threaded);

  // Makes step `number` available, and keeps a whole batch of those before it.
  void reach(int64_t number) {
    if (number == available_) take_batch();
  }
  const SuppliedStep& operator[](int64_t number) const { return ring_[number % ring_length]; }
  // Once the last step has been reached.
  const Coverage& coverage() const { return coverage_; }

 private:
  static constexpr int64_t batch_length = 2048;
  static constexpr int64_t ring_length = 4 * batch_length;

  void take_batch();
  void start_batch();
  void issue(int64_t number);
  void draw(int output, int64_t previous);

  const int64_t steps_;
  const std::launch launch_;
  Random random_;
  Stimulus stimulus_;
  Coverage coverage_;
  // Each output's next step is drawn early, since it shows whether the one before is a last.
  std::vector<SuppliedStep> upcoming_;
  std::vector<SuppliedStep> ring_;
  int output_ = 0;
  bool skipping_ = false;  // an output with no open sum often gives up its turn
  int64_t available_ = 0;
  std::future<void> batch_;  // last, so that its thread ends before the rest goes
};

}  // namespace mxtc
