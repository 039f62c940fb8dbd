// A host, a core and a memory, which is what `run` and `gemm` simulate. This header needs no
// SystemC.
//
//   System system(config, Engine::tlm);
//   const SimulatedGemm result = system.run(gemm);
#pragma once

#include <memory>

#include "numerics/gemm.h"
#include "systemc/options.h"

namespace mxtc {

// The core's counters.
struct JobCounters {
  int64_t cycles = 0;
  // The array waits for: the first load, later loads, stores, and the last store.
  int64_t stall_fill = 0;
  int64_t stall_read = 0;
  int64_t stall_write = 0;
  int64_t stall_drain = 0;
  int64_t read_bytes = 0;
  int64_t write_bytes = 0;
  int64_t tiles = 0;

  int64_t stall_cycles() const { return stall_fill + stall_read + stall_write + stall_drain; }
  // Adds `times` copies of `other`. Throws if a count overflows.
  void add(const JobCounters& other, int64_t times = 1);
  bool operator==(const JobCounters&) const = default;
};

struct SimulatedGemm {
  FloatTensor d;         // empty for shapes only
  JobCounters counters;  // of all the batches, a job each
  TileSize tile_size;
};

// SystemC elaborates once a process, so make every System before running any.
class System {
 public:
  System(const Config& config, Engine engine, Timing timing = Timing::loose);
  ~System();

  // `gemm` has the configuration's design.
  SimulatedGemm run(const Gemm& gemm, const TileObserver& observer = {});
  SimulatedGemm run_shapes_only(const GemmShape& shape, const TileObserver& observer = {});

 private:
  class Platform;
  std::unique_ptr<Platform> platform_;
};

}  // namespace mxtc
