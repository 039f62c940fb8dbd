#include "numerics/packing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace mxtc {
namespace {

static_assert(std::endian::native == std::endian::little);

// The low `bits` of each `lane`-bit lane of a word.
constexpr uint64_t low_bits(int bits, int lane) {
  uint64_t mask = 0;
  for (int at = 0; at < 64; at += lane) mask |= ((uint64_t{1} << bits) - 1) << at;
  return mask;
}

// Eight codes at a time: neighbours join into pairs, pairs into fours, fours into the eight.
template <int Bits, int Lane = 8>
uint64_t squeeze(uint64_t word) {
  constexpr uint64_t mask = low_bits(Bits, 2 * Lane);
  word = (word & mask) | (((word >> Lane) & mask) << Bits);
  if constexpr (Lane < 32) return squeeze<2 * Bits, 2 * Lane>(word);
  return word;
}

template <int Bits, int Lane = 8>
uint64_t spread(uint64_t word) {
  if constexpr (Lane < 32) word = spread<2 * Bits, 2 * Lane>(word);
  constexpr uint64_t mask = low_bits(Bits, 2 * Lane);
  return (word & mask) | (((word >> Bits) & mask) << Lane);
}

// Maps each group of `From` bytes to one of `To` bytes; the last group may be short.
template <int From, int To, uint64_t (*Map)(uint64_t)>
void map_groups(const uint8_t* from, int64_t from_size, uint8_t* to, int64_t to_size) {
  const auto map = [&](int64_t read, int64_t written) {
    uint64_t word = 0;
    std::memcpy(&word, from, read);
    word = Map(word);
    std::memcpy(to, &word, written);
  };
  // Whole words move faster, and the next group overwrites the excess.
  for (; from_size >= 8 && to_size >= 8; from_size -= From, to_size -= To, from += From, to += To) {
    map(8, 8);
  }
  for (; to_size > 0; from_size -= From, to_size -= To, from += From, to += To) {
    map(std::min<int64_t>(From, from_size), std::min<int64_t>(To, to_size));
  }
}

// Calls `action` with `bits`, from 2 to 8, as a constant.
template <int Bits = 2, class Action>
void with_constant(int bits, Action action) {
  if (bits == Bits) return action(std::integral_constant<int, Bits>());
  if constexpr (Bits < 8) with_constant<Bits + 1>(bits, action);
}

}  // namespace

void pack_codes(std::span<const uint8_t> codes, int bits, uint8_t* packed) {
  with_constant(bits, [&](auto width) {
    map_groups<8, width, squeeze<width>>(codes.data(), std::ssize(codes), packed,
                                         packed_bytes(std::ssize(codes), bits));
  });
}

void unpack_codes(const uint8_t* packed, int bits, std::span<uint8_t> codes) {
  with_constant(bits, [&](auto width) {
    map_groups<width, 8, spread<width>>(packed, packed_bytes(std::ssize(codes), bits), codes.data(),
                                        std::ssize(codes));
  });
}

uint16_t narrow_float(float value, FloatLayout layout) {
  if (!std::isfinite(value)) return encode_float(Number(value), layout);
  const auto size = std::bit_cast<uint32_t>(std::abs(value) * rebias(layout));
  return (std::signbit(value) ? 0x8000 : 0) | (size >> (fp32.mantissa_bits - layout.mantissa_bits));
}

}  // namespace mxtc
