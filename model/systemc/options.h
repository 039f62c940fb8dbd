// How a core is simulated, and what it tells an observer. This needs no SystemC headers.
#pragma once

#include <cstdint>
#include <functional>

#include "workload/schedule.h"

namespace mxtc {

enum class Engine : uint8_t { tlm, cycle, rtl };

// The DMA port's coding style: blocking transport with DMI, or four phases.
enum class Timing : uint8_t { loose, approximate };

// While the array works on a tile, the DMA stores the one before and then loads the next. Times
// are in cycles from the job's start.
struct TilePeriod {
  int64_t index = 0;
  int64_t tiles = 0;
  Tile tile;
  int64_t start = 0;
  int64_t computed = 0;
  int64_t stored = 0;
  int64_t loaded = 0;
};

using TileObserver = std::function<void(const TilePeriod&)>;

}  // namespace mxtc
