#include "cosim/traffic.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace mxtc {

Traffic::Traffic(StepSupply& supply, const Widths& widths, int64_t steps, uint64_t seed)
    : supply_(supply), widths_(widths), steps_(steps), random_(~seed), entered_(widths.registers) {}

// The steps that a reset dropped are sent again, each as a sum of its own, so that every step that
// coverage counts is compared. A sum that was open starts again from its state.
StepTag Traffic::tag(int64_t number) const {
  const SuppliedStep& supplied = supply_[number];
  return {supplied.previous < taken_before_reset_, supplied.last || number < taken_before_reset_,
          supplied.step.promote};
}

void Traffic::change_weather() {
  const bool calm = !random_.one_in(3);
  const auto chance = [&] { return calm ? 0 : random_.pick({0, 2, 2, 8, 12}); };
  weather_.cycles_left = random_.between(20, calm ? 300 : 100);
  weather_.step = chance();
  weather_.state = chance();
  weather_.result = chance();
  weather_.ends_in_reset = random_.one_in(10);
}

Drive Traffic::next_cycle() {
  if (weather_.cycles_left == 0) change_weather();
  Drive drive;
  drive.reset = --weather_.cycles_left == 0 && weather_.ends_in_reset;
  drive.result_ready = !happens(weather_.result);

  const int64_t offered = entered_.front();
  if (offered < steps_) {
    supply_.reach(offered);
    drive.tag = tag(offered);
    if (!happens(weather_.step)) drive.step = &supply_[offered].step;
  }

  const int64_t end = std::min(offered + 1, steps_);
  int64_t loading = entered_[widths_.loop_entry()];
  while (loading < end && !tag(loading).first) ++loading;
  if (loading < end && !happens(weather_.state)) drive.state = &supply_[loading].step.state;
  return drive;
}

void Traffic::observe(const Drive& drive, const DotUnit& unit) {
  if (drive.reset) {
    ++resets_;
    taken_before_reset_ = std::max(taken_before_reset_, entered_.front());
    std::fill(entered_.begin(), entered_.end(), int64_t{completed()});
    return;
  }
  const uint32_t load = unit.handshake().load;
  for (uint32_t rest = load; rest != 0; rest &= rest - 1) ++entered_[std::countr_zero(rest)];
  // The two units agreeing would prove little if both fed back the wrong output's sum.
  if (load >> (widths_.registers - 1) != 0 && unit.result() != supply_[completed() - 1].after) {
    throw std::logic_error("the SystemC dot unit and the reference disagree");
  }
}

}  // namespace mxtc
