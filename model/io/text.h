// Small string helpers for reading what people type.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace mxtc {

std::string lowercase(std::string_view text);

// The candidate that the fewest edits make from `word`. There is at least one.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace mxtc
