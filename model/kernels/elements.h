// The vector loops of the quantizer and the dequantizer. Each takes a run of elements that starts
// a block and has one tensor factor.
#pragma once

#include "numerics/quantize.h"

namespace mxtc::kernels {

// The type's largest finite value.
double top_value(ElementType type);

float largest_finite(std::span<const float> x);

// Returns how many inputs are not finite.
int64_t quantize_run(const Format& format, const QuantizeRules& rules, float factor,
                     std::span<const float> x, uint8_t* codes, uint8_t* scales);

void dequantize_run(const Format& format, float factor, const uint8_t* codes, const uint8_t* scales,
                    std::span<float> x);

}  // namespace mxtc::kernels
