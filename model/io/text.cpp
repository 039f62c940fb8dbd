#include "io/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <utility>
#include <vector>

namespace mxtc {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

std::string prefix_lines(std::string_view prefix, std::string_view lines) {
  std::string text;
  while (!lines.empty()) text.append(prefix).append(take_until(lines, '\n')) += '\n';
  return text;
}

std::optional<int64_t> parse_decimal(std::string_view text) {
  int64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
  const std::string typed = lowercase(word);
  // A word that is part of a candidate, as `mantissa` is of `mantissa_bits`, beats a short one.
  const auto cost = [&](std::string_view candidate) {
    return std::pair(candidate.find(typed) == std::string_view::npos,
                     edit_distance(typed, candidate));
  };
  return *std::min_element(candidates.begin(), candidates.end(),
                           [&](auto a, auto b) { return cost(a) < cost(b); });
}

}  // namespace mxtc
