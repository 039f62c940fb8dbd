#include "cost/counters.h"

#include <algorithm>

#include "numerics/checked.h"

namespace mxtc {
namespace {

// The array-sized blocks along an axis; each tile rounds up on its own.
int64_t blocks_along(int64_t whole, int64_t tile, int64_t block) {
  return whole / tile * ceil_div(tile, block) + ceil_div(whole % tile, block);
}

}  // namespace

void WorkCounts::add(const WorkCounts& other, int64_t times) {
  for (const auto field :
       {&WorkCounts::products, &WorkCounts::tree_adds, &WorkCounts::accumulates,
        &WorkCounts::scratchpad_read_bytes, &WorkCounts::scratchpad_write_bytes,
        &WorkCounts::dram_read_bytes, &WorkCounts::dram_write_bytes, &WorkCounts::cycles}) {
    this->*field = checked_add(this->*field, checked_multiply(other.*field, times));
  }
}

WorkCounts count_work(const Config& config, const GemmShape& shape, TileSize tile,
                      int64_t dram_read_bytes, int64_t dram_write_bytes, int64_t cycles) {
  const Widths widths = derive_widths(config.design);
  const Transfer all = Schedule(config, widths, shape, tile).footprint();
  // Each block of outputs reads its rows of both operands.
  const int64_t operand_bytes = (all[Plane::a_codes].bytes() + all[Plane::a_scales].bytes()) *
                                    blocks_along(shape.n, tile.n, config.array.columns) +
                                (all[Plane::b_codes].bytes() + all[Plane::b_scales].bytes()) *
                                    blocks_along(shape.m, tile.m, config.array.rows);
  // Each tile drains its outputs' states, and all but the first along K load them.
  const int64_t states = shape.m * shape.n * state_bytes(widths);
  const int64_t along_k = std::max<int64_t>(ceil_div(shape.k, tile.k), 1);
  const int64_t steps = shape.m * shape.n * config.design.steps(shape.k);
  return {.products = shape.m * shape.n * shape.k,
          .tree_adds = steps * (config.design.datapath.lanes - 1),
          .accumulates = steps,
          .scratchpad_read_bytes = operand_bytes + states * (along_k - 1) + dram_write_bytes,
          .scratchpad_write_bytes = states * along_k + dram_read_bytes,
          .dram_read_bytes = dram_read_bytes,
          .dram_write_bytes = dram_write_bytes,
          .cycles = cycles};
}

}  // namespace mxtc
