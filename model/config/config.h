// The whole configuration of a tensor core. docs/configuration.md lists the keys.
#pragma once

#include <optional>
#include <string>

#include "numerics/design.h"
#include "numerics/quantize.h"

namespace mxtc {

enum class Dataflow : uint8_t { output_stationary, weight_stationary };

struct ArrayConfig {
  int rows = 8;
  int columns = 8;
  Dataflow dataflow = Dataflow::output_stationary;
  std::optional<double> clock_mhz;  // absent: from the estimated delay

  bool operator==(const ArrayConfig&) const = default;
};

struct MemoryConfig {
  int64_t scratchpad_kib = 512;
  double dram_bytes_per_cycle = 64;
  int64_t dram_latency_cycles = 100;

  bool operator==(const MemoryConfig&) const = default;
};

// An absent size is chosen by the scheduler.
struct TilingConfig {
  std::optional<int64_t> m;
  std::optional<int64_t> n;
  std::optional<int64_t> k;

  bool operator==(const TilingConfig&) const = default;
};

struct Config {
  Design design;
  QuantizeRules rules;
  ArrayConfig array;
  MemoryConfig memory;
  TilingConfig tiling;
  std::string technology = "osu018";  // a shipped table's name, or a path

  bool operator==(const Config&) const = default;
};

}  // namespace mxtc
