// A technology table: what each part of the hardware costs in one cell library.
#pragma once

#include <memory>
#include <string>

#include "cost/parts.h"

namespace mxtc {

// These are not fitted, so each says where it comes from.
struct MemoryCosts {
  std::string scratchpad_source;
  double scratchpad_pj_per_byte = 0;  // of a scratchpad of 1 MiB
  double scratchpad_size_exponent = 0;
  std::string dram_source;
  double dram_pj_per_byte = 0;
};

struct Technology {
  std::string library;
  double nand2_area = 0;  // in the library's unit, which is µm² as a rule
  double leakage_nw_per_ge = 0;
  ByPart area_ge{};
  ByPart energy_pj{};  // for each unit of a part that switches
  ByLevel delay_ns{};
  MemoryCosts memory;
};

// A shipped table's name, or a path. A table is parsed once, however often it is asked for.
std::shared_ptr<const Technology> load_technology(const std::string& name_or_path);

std::string to_yaml(const Technology& technology);

}  // namespace mxtc
