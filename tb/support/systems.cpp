#include "support/systems.h"

namespace mxtc::test {

Config random_system(Random& random, const Design& design) {
  Config config;
  config.design = design;
  config.array.rows = random.between(1, 4);
  config.array.columns = random.between(1, 4);
  config.array.dataflow = random.pick({Dataflow::output_stationary, Dataflow::weight_stationary});
  config.memory.scratchpad_kib = random.pick({2, 3, 8, 64});
  config.memory.dram_bytes_per_cycle = random.pick({0.3, 2.0, 12.5, 64.0, 4096.0});
  config.memory.dram_latency_cycles = random.pick({0, 1, 7, 100});
  return config;
}

Gemm random_gemm(Random& random, const Design& design, int side, int k) {
  const int64_t m = random.between(1, side);
  const int64_t n = random.between(1, side);
  const int64_t length = random.one_in(20) ? 0 : random.between(1, k);
  const Data data = random_data(random);
  std::optional<FloatTensor> c;
  if (!random.one_in(3)) {
    c = random_floats(random, {random.pick<int64_t>({1, m}), random.pick<int64_t>({1, n})}, data);
  }
  QuantizedTensor a =
      random_operand(random, design.a, {random.pick({1, 1, 1, 2}), m, length}, data);
  return {design, std::move(a), random_operand(random, design.b, {n, length}, data), c};
}

}  // namespace mxtc::test
