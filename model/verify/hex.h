// Bit vectors, laid out as in numerics/bits.h, to and from hexadecimal digits.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace mxtc {

constexpr int digits_for(int bits) { return (bits + 3) / 4; }

// Appends digits_for(bits) digits, the most significant first. Spare bits of `words` are zero.
void append_hex(std::string& text, std::span<const uint32_t> words, int bits);
std::string to_hex(std::span<const uint32_t> words, int bits);

// Fills `words`. False unless `digits` is a hexadecimal number that fits in `bits`.
bool parse_hex(std::string_view digits, int bits, std::span<uint32_t> words);

}  // namespace mxtc
