#include "systemc/stage_modules.h"

namespace mxtc {

StageModule::StageModule(const sc_core::sc_module_name& name, const Stages& stages,
                         const Widths& widths)
    : sc_module(name), stages_(stages), widths_(widths) {
  SC_METHOD(on_clock);
  sensitive << clock.pos();
  dont_initialize();
}

void ScaleDecoder::on_clock() {
  if (!loads(0)) return;
  StepInFlight* step = in.read();
  if (!step->is_padding()) stages_.scale_decoder(step->operands, step->values);
  out.write(step);
}

void MultiplierArray::on_clock() {
  if (!loads(0)) return;
  StepInFlight* step = in.read();
  if (!step->is_padding()) stages_.multiplier_array(step->operands, step->values);
  out.write(step);
}

void LoopStage::join_loop(int index, StepInFlight& step) const {
  if (index != widths_.loop_entry() || step.is_padding()) return;
  step.state = step.tag.first ? *loaded.read() : fed_back.read()->state;
}

void AdderTree::on_clock() {
  if (!loads(1)) return;
  StepInFlight* step = in.read();
  sc_assert(step == scaled.read());
  join_loop(1, *step);
  if (!step->is_padding()) stages_.adder_tree(step->state.accumulator, step->values);
  out.write(step);
}

AccumulatorStage::AccumulatorStage(const sc_core::sc_module_name& name, const Stages& stages,
                                   const Widths& widths)
    : LoopStage(name, stages, widths), registers_(widths.registers) {}

void AccumulatorStage::on_clock() {
  const int last = widths_.registers - 1;
  registers_[1] = in.read();
  for (int index = last; index > 1; --index) {
    if (!loads(index)) continue;
    registers_[index] = registers_[index - 1];
    join_loop(index, *registers_[index]);
  }
  if (!loads(last)) return;
  if (!registers_[last]->is_padding()) accumulate(*registers_[last]);
  out.write(registers_[last]);
}

void AccumulatorStage::accumulate(StepInFlight& step) const {
  stages_.accumulator(step.state.accumulator, step.values);
  step.state.accumulator = step.values.stored;
  if (step.tag.promote && stages_.design().promotes()) promote(step.state);
}

}  // namespace mxtc
