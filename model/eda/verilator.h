// Builds an export under one of the harnesses in eda/harness, as a shared library in the cache.
#pragma once

#include "eda/rtl_export.h"

namespace mxtc {

enum class Harness : uint8_t { dot_unit, array };

struct Instruments {
  bool waves = false;
  bool line_coverage = false;
  bool toggle_coverage = false;
};

// The library's path. It says so on standard error when it has to build.
Path verilate(const Sources& sources, Harness harness, const Instruments& instruments = {});

}  // namespace mxtc
