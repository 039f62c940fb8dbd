// The syntax of a Liberty file: nested groups of attributes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mxtc {

// `name : value;`, `name (values);` or `name (values) { children }`. It points into the text.
struct LibertyNode {
  std::string_view name;
  std::vector<std::string_view> values;  // without their quotes
  std::vector<LibertyNode> children;
  int line = 0;

  std::string_view value() const { return values.empty() ? std::string_view() : values.front(); }
  const LibertyNode* find(std::string_view child_name) const;
  // Empty if there is no such child.
  std::string_view value_of(std::string_view child_name) const;
  std::vector<const LibertyNode*> all(std::string_view child_name) const;
};

// The `library` group. `source` names the text in messages.
LibertyNode parse_liberty(std::string_view text, const std::string& source);

}  // namespace mxtc
