// The array of dot units as the core sees it. The tlm, cycle and rtl engines differ only here.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "config/config.h"
#include "numerics/gemm.h"
#include "numerics/state.h"

namespace sc_core {
class sc_time;
}

namespace mxtc {

// A tile of outputs, taken through some consecutive steps of their dot products.
struct TileWork {
  MatrixView a;  // the tile's rows of each operand, and only its part of K
  MatrixView b;
  int64_t first_step = 0;      // within the whole dot product, which fixes where promotions fall
  int64_t total_steps = 0;     // of the whole dot product
  std::span<DotState> states;  // a.rows x b.rows, row-major: read at the start, replaced at the end
};

// An array that computes cycle by cycle. Make it during elaboration, inside its parent module.
class ClockedArray {
 public:
  virtual ~ClockedArray() = default;
  // From a SystemC thread. Returns when the last result has drained, array_cycles() periods later;
  // the array's clock runs only meanwhile. `work` has at least one step and one output.
  virtual void run(const TileWork& work) = 0;
  // For tests of flow control: each stream stands still on the cycles for which `stalls` says so.
  virtual void inject_stalls(std::function<bool()> stalls) = 0;
};

// Of SystemC stage modules.
std::unique_ptr<ClockedArray> make_cycle_array(const Config& config,
                                               const sc_core::sc_time& period);
// The Verilated mxtc_core_top, built on first use.
std::unique_ptr<ClockedArray> make_rtl_array(const Config& config, const sc_core::sc_time& period);

}  // namespace mxtc
