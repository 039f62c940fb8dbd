// The work that a GEMM makes the core do, which is what its energy is charged on.
#pragma once

#include "workload/schedule.h"

namespace mxtc {

struct WorkCounts {
  int64_t products = 0;
  int64_t tree_adds = 0;    // lanes - 1 a step
  int64_t accumulates = 0;  // steps of real outputs
  int64_t scratchpad_read_bytes = 0;
  int64_t scratchpad_write_bytes = 0;
  int64_t dram_read_bytes = 0;
  int64_t dram_write_bytes = 0;
  int64_t cycles = 0;

  // Adds `times` copies of `other`. Throws if a count overflows.
  void add(const WorkCounts& other, int64_t times = 1);
};

// What the array does for one GEMM cut into such tiles, given the bytes and cycles that the
// simulation counted for it.
WorkCounts count_work(const Config& config, const GemmShape& shape, TileSize tile,
                      int64_t dram_read_bytes, int64_t dram_write_bytes, int64_t cycles);

}  // namespace mxtc
