#include "cosim/traffic.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace mxtc {

Traffic::Traffic(const Design& design, const Widths& widths, int64_t steps, uint64_t seed)
    : widths_(widths),
      steps_(steps),
      random_(~seed),
      stimulus_(design, seed, widths.interleave),
      coverage_(design),
      upcoming_(widths.interleave, {TestStep(design), {}, {}}),
      history_(history_length, upcoming_.front()),
      entered_(widths.registers) {
  for (int output = 0; output < widths.interleave && output < steps; ++output) draw(output);
}

void Traffic::draw(int output) {
  Issued& next = upcoming_[output];
  next.step = stimulus_.next(output);
  next.after = stimulus_.after();
  coverage_.sample(next.step, stimulus_.stages(), next.after, output);
}

void Traffic::issue() {
  // In the closing round every output has one more turn, so that no sum is left open.
  const bool closing = issued_ + widths_.interleave >= steps_;
  const auto pass_turn = [&] { output_ = output_ + 1 == widths_.interleave ? 0 : output_ + 1; };
  while (!closing && !upcoming_[output_].step.continues && happens(weather_.skip)) pass_turn();

  Issued& slot = issued(issued_++);
  std::swap(slot, upcoming_[output_]);
  if (!closing) draw(output_);
  slot.tag = {!slot.step.continues, closing || !upcoming_[output_].step.continues,
              slot.step.promote};
  pass_turn();
}

void Traffic::change_weather() {
  const bool calm = !random_.one_in(3);
  const auto chance = [&] { return calm ? 0 : random_.pick({0, 2, 2, 8, 12}); };
  weather_.cycles_left = random_.between(20, 200);
  weather_.step = chance();
  weather_.state = chance();
  weather_.result = chance();
  weather_.skip = chance();
  weather_.ends_in_reset = random_.one_in(10);
}

Drive Traffic::next_cycle() {
  if (weather_.cycles_left == 0) change_weather();
  Drive drive;
  drive.reset = --weather_.cycles_left == 0 && weather_.ends_in_reset;
  drive.result_ready = !happens(weather_.result);

  const int64_t offered = entered_.front();
  if (offered == issued_ && issued_ < steps_) issue();
  if (offered < issued_ && !happens(weather_.step)) {
    drive.step = &issued(offered).step;
    drive.tag = issued(offered).tag;
  }

  int64_t loading = entered_[widths_.loop_entry()];
  while (loading < issued_ && !issued(loading).tag.first) ++loading;
  if (loading < issued_ && !happens(weather_.state)) drive.state = &issued(loading).step.state;
  return drive;
}

void Traffic::observe(const Drive& drive, const DotUnit& unit) {
  if (drive.reset) return start_again();
  const uint32_t load = unit.handshake().load;
  for (uint32_t rest = load; rest != 0; rest &= rest - 1) ++entered_[std::countr_zero(rest)];
  // The two units agreeing would prove little if both fed back the wrong output's sum.
  if (load >> (widths_.registers - 1) != 0 && unit.result() != issued(completed() - 1).after) {
    throw std::logic_error("the SystemC dot unit and the reference disagree");
  }
}

// The steps that a reset dropped are sent again, so every one that coverage counts is compared.
void Traffic::start_again() {
  ++resets_;
  std::fill(entered_.begin(), entered_.end(), int64_t{completed()});
  for (int64_t number = completed(); number < issued_; ++number) {
    issued(number).tag.first = issued(number).tag.last = true;
  }
  for (Issued& next : upcoming_) next.step.continues = false;
}

}  // namespace mxtc
