#include "verify/hex.h"

#include <algorithm>
#include <array>
#include <bit>

namespace mxtc {
namespace {

constexpr std::string_view lower_digits = "0123456789abcdef";
constexpr std::string_view upper_digits = "0123456789ABCDEF";
constexpr uint8_t not_a_digit = 16;

constexpr auto digit_values = [] {
  std::array<uint8_t, 256> values{};
  values.fill(not_a_digit);
  for (uint8_t i = 0; i < 16; ++i) values[lower_digits[i]] = values[upper_digits[i]] = i;
  return values;
}();

}  // namespace

void append_hex(std::string& text, std::span<const uint32_t> words, int bits) {
  const unsigned count = digits_for(bits);
  text.resize(text.size() + count);
  char* digit = text.data() + text.size();
  for (unsigned i = 0; i < count; ++i) *--digit = lower_digits[(words[i / 8] >> (i % 8 * 4)) & 15];
}

std::string to_hex(std::span<const uint32_t> words, int bits) {
  std::string text;
  append_hex(text, words, bits);
  return text;
}

bool parse_hex(std::string_view digits, int bits, std::span<uint32_t> words) {
  if (digits.empty()) return false;
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  unsigned seen = 0;
  int length = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t count = std::min<size_t>(digits.size(), 8);
    uint32_t word = 0;
    for (const unsigned char digit : digits.substr(digits.size() - count)) {
      seen |= digit_values[digit];
      word = word << 4 | digit_values[digit];
    }
    digits.remove_suffix(count);
    words[i] = word;
    if (word != 0) length = static_cast<int>(32 * i + std::bit_width(word));
  }
  return digits.empty() && seen < not_a_digit && length <= bits;
}

}  // namespace mxtc
