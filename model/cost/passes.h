// Short stretches of a GEMM's operands, as an array meets them. Activity is measured on these,
// both for estimates and on gates.
#pragma once

#include "config/config.h"
#include "cost/figures.h"
#include "numerics/gemm.h"

namespace mxtc {

constexpr int steps_per_pass = 16;

// Each is a GEMM of its own, of steps_per_pass steps, with the outputs that an array has in flight
// at once: a row of A for each of its rows, and `interleave` rows of B for each of its columns.
using Passes = std::vector<Gemm>;

// Appends `count` passes from seeded places of `gemm`, which has at least one product. Rows and K
// wrap round where they run out.
void draw_passes(const Gemm& gemm, Grid grid, int count, Passes& passes);

// Stand-ins for real operands: Gaussian; with half of each operand zero; with no signs; all zero.
enum class StandardData : uint8_t { gaussian, sparse, same_sign, zeros };
constexpr auto standard_data_names =
    std::to_array<std::string_view>({"gaussian", "sparse", "same_sign", "zeros"});

Passes standard_passes(const Config& config, StandardData data, Grid grid, int count);
// Those of each kind in turn.
std::vector<Passes> all_standard_passes(const Config& config, Grid grid, int count);

}  // namespace mxtc
