#include "verify/settings.h"

#include <fmt/format.h>

#include "config/keys.h"
#include "config/loader.h"
#include "io/text.h"

namespace mxtc {
namespace {

bool is_design_key(std::string_view path) {
  return path == "operands.a" || path == "operands.b" || path.starts_with("datapath.") ||
         path.starts_with("accumulator.") || path.starts_with("output.");
}

}  // namespace

std::vector<std::string> list_settings(const Design& design) {
  Config config;
  config.design = design;
  std::vector<std::string> settings;
  for (const Key& key : config_keys()) {
    if (!is_design_key(key.path) || !key.applies_to(design.accumulator.kind)) continue;
    settings.push_back(fmt::format("{}={}", key.path, key.write(config)));
  }
  return settings;
}

std::string to_settings(const Design& design) {
  return fmt::format("{}", fmt::join(list_settings(design), "; "));
}

std::vector<std::string> split_settings(std::string_view settings) {
  std::vector<std::string> overrides;
  while (!settings.empty()) {
    for (std::string_view line = take_until(settings, '\n'); !line.empty();) {
      const std::string_view each = trimmed(take_until(line, ';'));
      if (!each.empty()) overrides.emplace_back(each);
    }
  }
  return overrides;
}

std::string to_options(const Design& design) {
  const std::vector<std::string> wanted = list_settings(design);
  std::string shortest;
  for (const std::string& preset : preset_names()) {
    const std::vector<std::string> inherited = list_settings(load_config(preset).design);
    std::vector<std::string> changes;
    std::copy_if(wanted.begin(), wanted.end(), std::back_inserter(changes), [&](const auto& each) {
      return std::find(inherited.begin(), inherited.end(), each) == inherited.end();
    });
    // A group that the preset leaves open follows the lanes and the block.
    if (load_config(preset, changes).design != design) {
      changes.push_back(fmt::format("datapath.group={}", design.datapath.group));
    }
    std::string options = "--config " + preset;
    for (const std::string& change : changes) {
      options += fmt::format(" --set {1}{0}{1}", change, change.ends_with('}') ? "'" : "");
    }
    if (changes.empty()) return options;
    if (shortest.empty() || options.size() < shortest.size()) shortest = options;
  }
  return shortest;
}

}  // namespace mxtc
