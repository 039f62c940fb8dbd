// Random arrays, memories and GEMMs for tests of the timed engines.
#pragma once

#include "support/random.h"
#include "workload/schedule.h"

namespace mxtc::test {

// From compute-bound to starved, with a scratchpad small enough to force several tiles.
Config random_system(Random& random, const Design& design);
// Ragged sides of up to `side`, and sometimes batches and a broadcast C.
Gemm random_gemm(Random& random, const Design& design, int side, int k);

}  // namespace mxtc::test
