#include "systemc/dot_unit.h"

#include <algorithm>
#include <bit>

namespace mxtc {

DotUnit::DotUnit(const sc_core::sc_module_name& name, const Stages& stages, const Widths& widths)
    : sc_module(name),
      widths_(widths),
      control_(widths),
      last_slot_(std::bit_ceil<size_t>(widths.registers + 1) - 1),
      steps_(last_slot_ + 1, StepInFlight(stages.design())),
      taken_(widths.registers),
      scale_decoder_("scale_decoder", stages, widths),
      multiplier_array_("multiplier_array", stages, widths),
      adder_tree_("adder_tree", stages, widths),
      accumulator_("accumulator", stages, widths) {
  const auto chain = [&](StageModule& stage, auto& in, auto& out) {
    stage.clock(clock);
    stage.load(load_);
    stage.in(in);
    stage.out(out);
  };
  chain(scale_decoder_, offered_, scales_);
  chain(multiplier_array_, offered_, products_);
  chain(adder_tree_, products_, sum_);
  chain(accumulator_, sum_, stored_);
  adder_tree_.scaled(scales_);
  for (LoopStage* stage : std::initializer_list<LoopStage*>{&adder_tree_, &accumulator_}) {
    stage->loaded(loaded_);
    stage->fed_back(stored_);
  }

  SC_METHOD(settle);
  sensitive << clock.neg();
  dont_initialize();
  SC_METHOD(on_clock);
  sensitive << clock.pos();
  dont_initialize();
}

void DotUnit::connect(sc_core::sc_signal<bool>& clock_wire, DotUnitWires& wires) {
  clock(clock_wire);
  reset(wires.reset);
  step_valid(wires.step_valid);
  first(wires.first);
  last(wires.last);
  promote(wires.promote);
  state_valid(wires.state_valid);
  result_ready(wires.result_ready);
}

void DotUnit::settle() {
  inputs_ = {step_valid.read(), first.read(), last.read(), state_valid.read(), result_ready.read()};
  outputs_ = control_.settle(inputs_);
  load_.write(outputs_.load);

  StepInFlight& step = steps_[slot(taken_[0])];
  step.operands = operands;
  step.tag = {inputs_.first, inputs_.last, promote.read()};
  offered_.write(&step);
}

void DotUnit::on_clock() {
  control_.clock(inputs_, outputs_);
  for (uint32_t rest = outputs_.load; rest != 0; rest &= rest - 1) ++taken_[std::countr_zero(rest)];
  if (reset.read()) {
    control_.reset();
    std::fill(taken_.begin(), taken_.end(), uint64_t{taken_[0]});
  }
}

}  // namespace mxtc
