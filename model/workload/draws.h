// The vectorised half of the generators: one row of random numbers at a time.
#pragma once

#include <span>

#include "workload/generator.h"

namespace mxtc {

// Independent uses of one seed.
enum Stream : uint32_t { value_stream, sparsity_stream, first_outlier_stream };

// Fills `values` with offset + scale * (a draw from the distribution).
void draw_row(const Generator& generator, uint32_t row, std::span<float> values);
// Sets each of `values` to zero with the given chance.
void drop_from_row(uint64_t seed, uint32_t stream, uint32_t row, double chance,
                   std::span<float> values);

}  // namespace mxtc
