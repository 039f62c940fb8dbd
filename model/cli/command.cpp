#include "cli/command.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "io/table.h"
#include "numerics/error.h"
#include "reports/json.h"

namespace mxtc::cli {

ConfigLayers Common::layers() const {
  ConfigLayers layers;
  if (config_source) layers.add_source(*config_source);
  layers.add_overrides(overrides);
  return layers;
}

void Common::check_outputs(std::vector<Path> outputs, std::vector<Path> inputs) const {
  const std::vector<Path> configurations = layers().files();
  inputs.insert(inputs.end(), configurations.begin(), configurations.end());
  outputs.emplace_back(json_path);
  std::set<Path> seen;
  for (const Path& output : outputs) {
    if (output.empty()) continue;
    require_writable(output, inputs);
    if (!std::filesystem::is_other(output) &&
        !seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(output))).second) {
      throw InputError("two outputs go to {}; give each its own file", output.string());
    }
  }
}

void Common::report(const std::string& text, const Json& json) const {
  if (!json_path.empty()) {
    write_file(json_path, dump(json) + "\n");
  }
  if (json_path != "-") write_file("-", text);
}

void warn(const std::string& message) {
  fmt::print(stderr, "mxtc: warning: {}\n", one_line(message));
}

}  // namespace mxtc::cli
