// The order in which an array takes a tile's steps, as rtl/mxtc_sequencer.sv has it.
#pragma once

#include <cstdint>

#include "systemc/stage_modules.h"

namespace mxtc {

struct TileCommand {
  uint32_t blocks = 0;    // of rows x columns outputs; at least 1
  uint32_t steps = 0;     // of each block; at least 1
  uint32_t phase = 0;     // steps since the last promotion, as the tile begins
  bool finishes = false;  // the tile ends its dot products, so a promotion follows its last step
};

// Blocks go in passes of `interleave`. Within a pass they take turns, a step each.
class Sequencer {
 public:
  Sequencer(const Design& design, const Widths& widths);

  void start(const TileCommand& command);
  void advance();

  bool busy() const { return busy_; }
  uint32_t block() const { return block_; }
  uint32_t step() const { return step_; }
  StepTag tag() const;

 private:
  uint32_t interleave_;
  uint32_t promotion_steps_;
  TileCommand command_;
  bool busy_ = false;
  uint32_t block_ = 0;
  uint32_t step_ = 0;
};

}  // namespace mxtc
