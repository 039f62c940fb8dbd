// A dot unit of the four stage modules, with the ports and the timing of rtl/mxtc_dot_unit.sv.
// Inputs change while the clock is high or as it falls, and the ready outputs follow the fall.
#pragma once

#include "systemc/pipeline_control.h"
#include "systemc/stage_modules.h"

namespace mxtc {

// The wires that the units of an array share.
struct DotUnitWires {
  sc_core::sc_signal<bool> reset{"reset"};
  sc_core::sc_signal<bool> step_valid{"step_valid"};
  sc_core::sc_signal<bool> first{"first"};
  sc_core::sc_signal<bool> last{"last"};
  sc_core::sc_signal<bool> promote{"promote"};
  sc_core::sc_signal<bool> state_valid{"state_valid"};
  sc_core::sc_signal<bool> result_ready{"result_ready"};

  void write(const StepTag& tag) {
    first.write(tag.first);
    last.write(tag.last);
    promote.write(tag.promote);
  }
};

class DotUnit : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> clock{"clock"};
  sc_core::sc_in<bool> reset{"reset"};
  sc_core::sc_in<bool> step_valid{"step_valid"};
  sc_core::sc_in<bool> first{"first"};
  sc_core::sc_in<bool> last{"last"};
  sc_core::sc_in<bool> promote{"promote"};
  sc_core::sc_in<bool> state_valid{"state_valid"};
  sc_core::sc_in<bool> result_ready{"result_ready"};
  // The data that go with step_valid and state_valid. Null operands make a step of padding.
  StepOperands operands;
  DotState state;

  SC_HAS_PROCESS(DotUnit);
  DotUnit(const sc_core::sc_module_name& name, const Stages& stages, const Widths& widths);
  void connect(sc_core::sc_signal<bool>& clock_wire, DotUnitWires& wires);

  // The ready and valid outputs, and the registers' enables, for the coming edge.
  const PipelineControl::Outputs& handshake() const { return outputs_; }
  const DotState& result() const { return held(widths_.registers - 1).state; }
  // A bit for each register that holds a step, and the step that a register took last.
  uint32_t occupied() const { return control_.valid(); }
  const StepInFlight& held(int index) const { return steps_[slot(taken_[index] - 1)]; }

 private:
  size_t slot(uint64_t number) const { return number & last_slot_; }
  void settle();
  void on_clock();

  const Widths& widths_;
  PipelineControl control_;
  PipelineControl::Inputs inputs_;
  PipelineControl::Outputs outputs_;
  // Used in turn: a power of two of them, enough for every register and the step on offer.
  size_t last_slot_;
  std::vector<StepInFlight> steps_;
  std::vector<uint64_t> taken_;  // by each register

  sc_core::sc_signal<uint32_t> load_{"load"};
  sc_core::sc_signal<const DotState*> loaded_{"loaded", &state};
  sc_core::sc_signal<StepInFlight*> offered_{"offered"};
  sc_core::sc_signal<StepInFlight*> scales_{"scales"};
  sc_core::sc_signal<StepInFlight*> products_{"products"};
  sc_core::sc_signal<StepInFlight*> sum_{"sum"};
  sc_core::sc_signal<StepInFlight*> stored_{"stored"};
  ScaleDecoder scale_decoder_;
  MultiplierArray multiplier_array_;
  AdderTree adder_tree_;
  AccumulatorStage accumulator_;
};

}  // namespace mxtc
