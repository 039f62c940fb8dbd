// Codes and narrow floats as they lie in memory.
#pragma once

#include <cstdint>
#include <span>

#include "numerics/number.h"

namespace mxtc {

constexpr int64_t packed_bytes(int64_t count, int bits) { return ceil_div(count * bits, 8); }

// Code i takes bits [i * bits, (i + 1) * bits) of a little-endian stream, so FP4 has the even
// element in the low nibble and FP6 has four codes in three bytes. Spare bits are zero.
void pack_codes(std::span<const uint8_t> codes, int bits, uint8_t* packed);
void unpack_codes(const uint8_t* packed, int bits, std::span<uint8_t> codes);

// Between floats that a 16-bit layout holds exactly, and that layout's bit patterns.
uint16_t narrow_float(float value, FloatLayout layout);
float widen_float(uint16_t bits, FloatLayout layout);

}  // namespace mxtc
