// The search for a tile size.
#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "numerics/error.h"
#include "workload/schedule.h"

namespace mxtc {
namespace {

// Keeps a count of tiles, and the time to simulate them, within reason.
constexpr double max_tiles = 0x1p34;

// Sides to try along an axis of length `whole`, in increasing order: multiples of `granule` about
// a quarter apart, each also as a whole number of `group`s and evened out over the axis.
std::vector<int64_t> sides(int64_t whole, int64_t granule, int64_t group, int64_t least) {
  const int64_t units = std::max<int64_t>(ceil_div(whole, granule), 1);
  std::vector<int64_t> found;
  for (int64_t side = least; side < granule; side *= 2) found.push_back(side);
  for (int64_t each = 1; each < 2 * units;
       each += std::max<int64_t>(static_cast<int64_t>(std::bit_floor<uint64_t>(each)) / 4, 1)) {
    found.push_back(round_up(each, group) * granule);
    found.push_back(ceil_div(units, ceil_div(units, each)) * granule);
  }
  for (int64_t& side : found) side = std::min(side, std::max<int64_t>(whole, 1));
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

// Keeps every count of bytes, products and cycles within 64 bits.
void require_within_limits(const GemmShape& shape) {
  const auto m = static_cast<Uint128>(static_cast<uint64_t>(shape.m));
  const auto n = static_cast<Uint128>(static_cast<uint64_t>(shape.n));
  const auto k = static_cast<Uint128>(static_cast<uint64_t>(shape.k));
  if (std::max({m, n, k}) > max_k || std::max({m * n, m * k, n * k}) > Uint128{1} << 44 ||
      m * n * k > Uint128{1} << 56) {
    throw InputError(
        "a {} x {} x {} GEMM is past the limits: 2^31 a side, 2^44 a matrix, 2^56 products",
        shape.m, shape.n, shape.k);
  }
}

struct Candidate {
  double least_cycles;
  TileSize size;
};

}  // namespace

TileSize choose_tile_size(const Config& config, const GemmShape& shape, const TilingConfig& fixed) {
  require_within_limits(shape);
  const Widths widths = derive_widths(config.design);
  const int64_t granule = k_granule(config.design, shape);
  if (fixed.k && *fixed.k < shape.k && *fixed.k % granule != 0) {
    throw InputError(
        "tiling.k is {}, but a tile must hold whole steps and blocks: a multiple of {}", *fixed.k,
        granule);
  }
  const auto choices = [&](std::optional<int64_t> given, int64_t whole, int64_t unit, int64_t group,
                           int64_t least) {
    return given ? std::vector{std::clamp<int64_t>(whole, 1, *given)}
                 : sides(whole, unit, group, least);
  };
  const auto along_m = choices(fixed.m, shape.m, config.array.rows, 1, 1);
  const auto along_n = choices(fixed.n, shape.n, config.array.columns, widths.interleave, 1);
  const auto along_k = choices(fixed.k, shape.k, granule, 1, granule);

  const int64_t capacity = config.memory.scratchpad_kib * 1024;
  int64_t least_need = std::numeric_limits<int64_t>::max();
  std::vector<Candidate> candidates;
  const auto need_of = [&](TileSize size) {
    return Schedule(config, widths, shape, size).scratchpad_bytes();
  };
  const auto consider = [&](TileSize size) {
    const int64_t need = need_of(size);
    least_need = std::min(least_need, need);
    const double tiles =
        static_cast<double>(ceil_div(shape.m, size.m) * ceil_div(shape.n, size.n)) *
        static_cast<double>(ceil_div(shape.k, size.k));
    if (need <= capacity && tiles <= max_tiles) {
      candidates.push_back({Schedule(config, widths, shape, size).least_cycles(), size});
    }
    return need;
  };
  // When memory is the limit, the fewest tiles that fit can be worth a ragged side.
  const auto consider_longest = [&](TileSize size, int64_t TileSize::*side, int64_t whole) {
    int64_t fits = 0;
    for (int64_t too_long = whole; too_long - fits > 1;) {
      size.*side = std::midpoint(fits, too_long);
      (need_of(size) <= capacity ? fits : too_long) = size.*side;
    }
    if (fits == 0) return;
    size.*side = ceil_div(whole, ceil_div(whole, fits));
    consider(size);
  };
  for (const int64_t k : along_k) {
    for (const int64_t m : along_m) {
      for (const int64_t n : along_n) {
        if (consider({m, n, k}) > 2 * capacity)
          break;  // a longer side saves at most the second buffers
      }
      if (!fixed.n) consider_longest({m, 1, k}, &TileSize::n, shape.n);
    }
    for (const int64_t n : along_n) {
      if (!fixed.m) consider_longest({1, n, k}, &TileSize::m, shape.m);
    }
  }
  if (least_need > capacity) {
    throw InputError("{} needs {} KiB, but memory.scratchpad_kib is {}",
                     fixed == TilingConfig{} ? "the smallest tile" : "the given tiling",
                     ceil_div(least_need, 1024), config.memory.scratchpad_kib);
  }
  if (candidates.empty()) {
    throw InputError("a {} x {} x {} GEMM would take more than 2^34 tiles of the {} KiB scratchpad",
                     shape.m, shape.n, shape.k, config.memory.scratchpad_kib);
  }

  // Best bound first, until no bound is below the best forecast.
  const auto later = [](const Candidate& a, const Candidate& b) {
    return std::tie(a.least_cycles, b.size.m, b.size.n, b.size.k) >
           std::tie(b.least_cycles, a.size.m, a.size.n, a.size.k);
  };
  std::make_heap(candidates.begin(), candidates.end(), later);
  TileSize best;
  std::pair<int64_t, int64_t> best_cost{std::numeric_limits<int64_t>::max(), 0};
  while (!candidates.empty() &&
         candidates.front().least_cycles <= static_cast<double>(best_cost.first)) {
    const TileSize size = candidates.front().size;
    std::pop_heap(candidates.begin(), candidates.end(), later);
    candidates.pop_back();
    const JobCounters forecast = Schedule(config, widths, shape, size).forecast();
    const std::pair cost(forecast.cycles, forecast.read_bytes + forecast.write_bytes);
    if (cost < best_cost) std::tie(best, best_cost) = std::tie(size, cost);
  }
  return best;
}

}  // namespace mxtc
