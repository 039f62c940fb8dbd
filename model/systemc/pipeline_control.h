// Which registers of a dot unit take a step at the next edge. docs/rtl.md has the protocol.
#pragma once

#include <cstdint>

#include "numerics/widths.h"

namespace mxtc {

class PipelineControl {
 public:
  struct Inputs {
    bool step_valid = false;
    bool first = false;
    bool last = false;
    bool state_valid = false;
    bool result_ready = false;
  };

  struct Outputs {
    bool step_ready = false;
    bool state_ready = false;
    bool result_valid = false;
    uint32_t load = 0;     // a bit for each register that takes a step
    uint32_t vacated = 0;  // and for each that is empty or passes its step on

    bool operator==(const Outputs&) const = default;
  };

  explicit PipelineControl(const Widths& widths)
      : tail_(widths.registers - 1), entry_(widths.loop_entry()) {}

  Outputs settle(const Inputs& inputs) const;
  // A rising edge, with what settle() gave for these inputs.
  void clock(const Inputs& inputs, const Outputs& outputs);
  void reset() { valid_ = 0; }

  // A bit for each register that holds a step.
  uint32_t valid() const { return valid_; }

 private:
  int tail_;
  int entry_;
  uint32_t valid_ = 0;
  uint32_t first_ = 0;
  uint32_t last_ = 0;
};

}  // namespace mxtc
