// YAML as a plain tree whose nodes know where they came from, so that every complaint can name
// the file, the line and the key.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"

namespace mxtc {

struct YamlNode {
  enum class Kind : uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string where;  // "file:line", or what stands for it
  std::string key;    // in its parent map; a list's items have the list's
  std::string text;
  std::vector<YamlNode> children;

  bool is_map() const { return kind == Kind::map; }
  bool is_list() const { return kind == Kind::list; }
  bool is_scalar() const { return kind == Kind::scalar; }
  // Whether this is the scalar `word`, in any letter case.
  bool is(std::string_view word) const;
  const YamlNode* find(std::string_view child_key) const;

  // Each of these throws an InputError if the node is anything else.
  const std::string& as_text() const;
  int64_t as_integer(int64_t low, int64_t high) const;
  double as_number() const;  // finite
  bool as_bool() const;
  size_t as_choice(std::span<const std::string_view> words) const;
  void require_map(std::span<const std::string_view> legal_keys) const;

  // Throws "where: key must be `what`, not ...".
  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void unknown_key(std::span<const std::string_view> legal_keys) const;
};

// Duplicate keys and second documents are errors; aliases and `<<` merges are expanded.
YamlNode load_yaml(const Path& path);
// `source` names the text in messages, with a line number if `numbered`.
YamlNode parse_yaml(const std::string& text, const std::string& source, bool numbered = true);

}  // namespace mxtc
