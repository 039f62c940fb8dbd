#include "reports/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "reports/json.h"

namespace mxtc {
namespace {

// Keeps the file to some tens of megabytes.
constexpr int64_t most_tiles = 100'000;

}  // namespace

Timeline::Timeline(const Path& path, double clock_mhz, size_t gemms)
    : file_(path),
      clock_mhz_(clock_mhz),
      tiles_per_gemm_(std::max<int64_t>(most_tiles / std::max<size_t>(gemms, 1), 8)) {
  pending_ = R"({"displayTimeUnit": "ns", "traceEvents": [)"
             "\n"
             R"({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "mxtc"}})";
  for (const auto& [track, name] : {std::pair(gemm_track, "GEMMs"), std::pair(array_track, "array"),
                                    std::pair(dma_track, "DMA")}) {
    pending_ += fmt::format(
        ",\n"
        R"({{"ph": "M", "pid": 1, "tid": {}, "name": "thread_name", "args": {{"name": "{}"}}}})",
        static_cast<int>(track), name);
  }
}

void Timeline::add_slice(Track track, const std::string& name, int64_t from, int64_t to,
                         const std::string& details) {
  if (to <= from) return;
  // Both ends are rounded to whole nanoseconds, so that neighbours never overlap.
  const auto nanoseconds = [&](int64_t cycle) {
    return std::round(static_cast<double>(gemm_start_ + cycle) * 1000 / clock_mhz_);
  };
  pending_ += fmt::format(
      ",\n"
      R"({{"ph": "X", "pid": 1, "tid": {}, "name": {}, "ts": {:.3f}, "dur": {:.3f}, "args": {{"cycles": {}{}}}}})",
      static_cast<int>(track), dump(name), nanoseconds(from) / 1000,
      (nanoseconds(to) - nanoseconds(from)) / 1000, to - from, details);
}

void Timeline::add_tile(const TilePeriod& period) {
  if (first_job_ && period.index < tiles_per_gemm_) {
    const Tile& tile = period.tile;
    if (period.index == 0) add_slice(dma_track, "load", 0, period.start);
    add_slice(
        array_track, "tile", period.start, period.computed,
        fmt::format(R"(, "m": {}, "n": {}, "k": {})", tile.m.first, tile.n.first, tile.k.first));
    add_slice(dma_track, "store", period.start, period.stored);
    add_slice(dma_track, "load", period.stored, period.loaded);
  }
  if (period.index + 1 == period.tiles) first_job_ = false;
}

void Timeline::add_gemm(const GemmReport& report) {
  const JobCounters& counters = report.totals.counters;
  add_slice(gemm_track, report.name, 0, counters.cycles,
            fmt::format(R"(, "m": {}, "n": {}, "k": {}, "count": {}, "tiles": {})", report.m,
                        report.n, report.k, report.count, counters.tiles));
  if (report.count > 0) {
    const int64_t end = counters.cycles / report.count;
    add_slice(dma_track, "store", end - counters.stall_drain / report.count, end);
  }
  file_.write(std::exchange(pending_, {}));
  gemm_start_ += counters.cycles;
  first_job_ = true;
}

void Timeline::commit() {
  file_.write(pending_ + "\n]}\n");
  file_.commit();
}

}  // namespace mxtc
