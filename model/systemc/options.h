// How a core is simulated, and what it tells an observer. This needs no SystemC headers.
#pragma once

#include <cstdint>
#include <functional>

#include "workload/schedule.h"

namespace mxtc {

enum class Engine : uint8_t { tlm, cycle, rtl };

// The DMA port's coding style: blocking transport with DMI, or four phases.
enum class Timing : uint8_t { loose, approximate };

using TileObserver = std::function<void(const TilePeriod&)>;

}  // namespace mxtc
