// Dot products that can serve as the truth when errors are measured.
#pragma once

#include <cstdint>

namespace mxtc {

constexpr int64_t compensated_dot_multiple = 32;

// As accurate as a sum in twice double precision, rounded to double, provided that each product is
// exact, as those of floats and of codes are. `count` is a multiple of compensated_dot_multiple.
// The order of the additions, and so the result, is the same on every SIMD target.
double compensated_dot(const double* a, const double* b, int64_t count);

}  // namespace mxtc
