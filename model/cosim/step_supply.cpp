#include "cosim/step_supply.h"

#include <algorithm>

namespace mxtc {

StepSupply::StepSupply(const Design& design, int interleave, int64_t steps, uint64_t seed,
                       bool threaded)
    : steps_(steps),
      launch_(threaded ? std::launch::async : std::launch::deferred),
      random_(seed + 1),
      stimulus_(design, seed, interleave),
      coverage_(design),
      upcoming_(interleave, {TestStep(design), {}}),
      ring_(std::min(steps, ring_length), upcoming_.front()) {
  for (int output = 0; output < interleave && output < steps; ++output) draw(output, -1);
  start_batch();
}

void StepSupply::start_batch() {
  batch_ = std::async(launch_, [this, first = available_] {
    for (int64_t number = first; number < steps_ && number < first + batch_length; ++number) {
      issue(number);
    }
  });
}

void StepSupply::take_batch() {
  batch_.get();
  available_ += batch_length;
  if (available_ < steps_) start_batch();
}

void StepSupply::draw(int output, int64_t previous) {
  SuppliedStep& next = upcoming_[output];
  next.step = stimulus_.next(output);
  next.after = stimulus_.after();
  next.previous = next.step.continues ? previous : -1;
  coverage_.sample(next.step, stimulus_.stages(), next.after, output);
}

void StepSupply::issue(int64_t number) {
  const int outputs = static_cast<int>(upcoming_.size());
  const auto pass_turn = [&] { output_ = output_ + 1 == outputs ? 0 : output_ + 1; };
  // In the closing round every output has one more turn, so that no sum is left open.
  const bool closing = number >= steps_ - outputs;
  if (number % 64 == 0) skipping_ = random_.one_in(8);
  while (skipping_ && !closing && upcoming_[output_].previous < 0 && !random_.one_in(3)) {
    pass_turn();
  }

  SuppliedStep& slot = ring_[number % ring_length];
  std::swap(slot, upcoming_[output_]);
  if (!closing) draw(output_, number);
  slot.last = closing || upcoming_[output_].previous < 0;
  pass_turn();
}

}  // namespace mxtc
