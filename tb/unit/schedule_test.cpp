#include <gtest/gtest.h>

#include "config/loader.h"
#include "numerics/packing.h"
#include "support/expect.h"
#include "support/systems.h"

namespace mxtc::test {
namespace {

GemmShape mxfp4_shape(int64_t m, int64_t n, int64_t k) { return {m, n, k, {}, {}}; }

JobCounters best_forecast(const Config& config, const GemmShape& shape) {
  const Widths widths = derive_widths(config.design);
  return Schedule(config, widths, shape, choose_tile_size(config, shape, config.tiling)).forecast();
}

TEST(Packing, PutsTheFirstCodeLowest) {
  std::array<uint8_t, 3> packed{};
  pack_codes(std::array<uint8_t, 3>{0x1, 0x2, 0xF}, 4, packed.data());
  EXPECT_EQ(packed, (std::array<uint8_t, 3>{0x21, 0x0F, 0}));
  pack_codes(std::array<uint8_t, 4>{0x01, 0x02, 0x03, 0x3F}, 6, packed.data());
  EXPECT_EQ(packed, (std::array<uint8_t, 3>{0x81, 0x30, 0xFC}));
}

TEST(Packing, EveryWidthAndLengthSurvives) {
  Random random(1);
  for (int bits = 2; bits <= 8; ++bits) {
    for (int count = 0; count < 70; ++count) {
      std::vector<uint8_t> codes(count);
      for (uint8_t& code : codes) code = random.between(0, (1 << bits) - 1);
      std::vector<uint8_t> packed(packed_bytes(count, bits) + 1, 0xAA);
      pack_codes(codes, bits, packed.data());
      std::vector<uint8_t> back(count);
      unpack_codes(packed.data(), bits, back);
      EXPECT_EQ(back, codes);
      EXPECT_EQ(packed.back(), 0xAA);
    }
  }
}

TEST(Packing, SixteenBitFloatsAgreeWithTheReference) {
  for (const FloatLayout layout : {bf16, fp16}) {
    for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
      const Number number = decode_float(bits, layout);
      if (bits == 0x8000) continue;  // the reference has one zero
      const float wide = widen_float(bits, layout);
      ASSERT_EQ(std::bit_cast<uint32_t>(wide), std::bit_cast<uint32_t>(to_float(number)));
      ASSERT_EQ(narrow_float(wide, layout), encode_float(number, layout));
    }
  }
}

TEST(Schedule, NoCountBeatsPhysicsOrItsOwnBound) {
  Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    const Config config = random_system(random, random_design(random));
    const Storage storage = storage_of(config.design.a, Factors::none);
    const GemmShape shape{random.between(1, 300), random.between(1, 300), random.between(0, 3000),
                          storage, storage};
    const Widths widths = derive_widths(config.design);
    const TileSize size = choose_tile_size(config, shape, config.tiling);
    const Schedule schedule(config, widths, shape, size);
    const JobCounters counts = schedule.forecast();
    const int64_t peak = config.array.rows * config.array.columns * config.design.datapath.lanes;
    EXPECT_LE(schedule.scratchpad_bytes(), config.memory.scratchpad_kib * 1024);
    EXPECT_GE(counts.cycles * peak, shape.m * shape.n * shape.k);
    EXPECT_GE(counts.cycles * config.memory.dram_bytes_per_cycle,
              counts.read_bytes + counts.write_bytes);
    EXPECT_GE(counts.read_bytes * 8, (shape.m + shape.n) * shape.k * storage.element_bits);
    EXPECT_GE(counts.write_bytes, shape.m * shape.n * 2);

    const TileSize other{random.between(1, 300), random.between(1, 300),
                         k_granule(config.design, shape) * random.between(1, 40)};
    const Schedule any(config, widths, shape, other);
    EXPECT_LE(any.least_cycles(), any.forecast().cycles);
  }
}

TEST(Schedule, TheChosenTilingIsNearTheBestOfAll) {
  for (const char* dataflow : {"output_stationary", "weight_stationary"}) {
    const Config config =
        load_config("mxfp4", {"memory.scratchpad_kib=24", "memory.dram_bytes_per_cycle=24",
                              std::string("array.dataflow=") + dataflow});
    const Widths widths = derive_widths(config.design);
    const GemmShape shape = mxfp4_shape(100, 200, 600);
    int64_t best = INT64_MAX;
    for (int64_t m = 4; m <= 100; m += 4) {
      for (int64_t n = 4; n <= 200; n += 4) {
        for (int64_t k = 32; k <= 608; k += 32) {
          const Schedule schedule(config, widths, shape, {m, n, k});
          if (schedule.scratchpad_bytes() <= 24 * 1024)
            best = std::min(best, schedule.forecast().cycles);
        }
      }
    }
    EXPECT_LE(best_forecast(config, shape).cycles, best * 1.03) << dataflow;
  }
}

TEST(Schedule, ALargeGemmKeepsTheArrayBusy) {
  for (const char* dataflow : {"output_stationary", "weight_stationary"}) {
    const Config config = load_config("mxfp4", {std::string("array.dataflow=") + dataflow});
    EXPECT_LT(best_forecast(config, mxfp4_shape(4096, 4096, 4096)).cycles, 0x1p36 / 2048 / 0.99);
  }
}

TEST(Schedule, SpilledSumsMoveAtTheAccumulatorsWidth) {
  const auto written = [](const std::string& mantissa_bits) {
    const Config config =
        load_config("mxfp4", {"array.dataflow=weight_stationary", "tiling.m=8", "tiling.n=16",
                              "tiling.k=64", "accumulator.mantissa_bits=" + mantissa_bits});
    return best_forecast(config, mxfp4_shape(16, 16, 192)).write_bytes;
  };
  EXPECT_EQ(written("23"), 16 * 16 * (4 + 4 + 4));
  EXPECT_EQ(written("7"), 16 * 16 * (2 + 2 + 4));
}

TEST(Schedule, RefusesWhatCannotBeTiled) {
  const auto plan = [](const std::vector<std::string>& overrides, int64_t side = 4096) {
    return [=] { best_forecast(load_config("mxfp4", overrides), mxfp4_shape(side, side, side)); };
  };
  EXPECT_TRUE(rejects(plan({"tiling.k=48"}), {"tiling.k", "multiple of 32"}));
  EXPECT_TRUE(
      rejects(plan({"tiling.m=1024", "tiling.n=1024"}), {"KiB", "memory.scratchpad_kib is 512"}));
  EXPECT_TRUE(rejects(plan({}, 1 << 22), {"past the limits"}));
}

}  // namespace
}  // namespace mxtc::test
