// The table of configuration keys: how each is read, checked and written.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "config/config.h"
#include "io/yaml.h"

namespace mxtc {

struct Key {
  std::string_view path;  // "accumulator.bits"
  // Keys are read in the table's order, so one may depend on those before it.
  std::function<void(const YamlNode&, Config&)> read;
  std::function<std::string(const Config&)> write;  // as YAML
  // The accumulator kinds that the key applies to, a bit for each.
  unsigned kinds = ~0U;

  bool applies_to(AccumulatorKind kind) const {
    return ((kinds >> static_cast<int>(kind)) & 1) != 0;
  }
};

std::span<const Key> config_keys();
const Key* find_key(std::string_view path);

// A format's name, or a mapping whose missing fields come from `inherited`.
Format read_format(const YamlNode& node, const Format& inherited = {});
// The same from text, which `source` names in messages.
Format parse_format(const std::string& text, const std::string& source);

// Every key that applies, resolved; loading it gives `config` again.
std::string to_yaml(const Config& config);

}  // namespace mxtc
