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

// The same in the words of a bit vector. The last word's spare bits are cleared.
inline void pack_codes(std::span<const uint8_t> codes, int bits, uint32_t* words) {
  if (!codes.empty()) words[(codes.size() * bits - 1) / 32] = 0;
  pack_codes(codes, bits, reinterpret_cast<uint8_t*>(words));
}
inline void unpack_codes(const uint32_t* words, int bits, std::span<uint8_t> codes) {
  unpack_codes(reinterpret_cast<const uint8_t*>(words), bits, codes);
}

// Between floats that a 16-bit layout holds exactly, and that layout's bit patterns.
uint16_t narrow_float(float value, FloatLayout layout);

// Scaling by this gives a float the exponent field of `layout`, subnormals included.
constexpr float rebias(FloatLayout layout) {
  return std::bit_cast<float>(static_cast<uint32_t>(layout.max_exponent()) << fp32.mantissa_bits);
}

// Inline and without branches, so that a loop over a checkpoint's weights vectorises.
inline float widen_float(uint16_t bits, FloatLayout layout) {
  const uint32_t size = bits & 0x7FFFU;
  const uint32_t infinite = ((1U << layout.exponent_bits) - 1) << layout.mantissa_bits;
  const auto finite = std::bit_cast<uint32_t>(
      std::bit_cast<float>(size << (fp32.mantissa_bits - layout.mantissa_bits)) / rebias(layout));
  const uint32_t value = finite | (size == infinite ? 0x7F800000 : 0) | (bits & 0x8000U) << 16;
  const uint32_t nan = size > infinite ? ~0U : 0;
  return std::bit_cast<float>((value & ~nan) | (canonical_nan & nan));
}

}  // namespace mxtc
