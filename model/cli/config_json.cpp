#include "cli/config_json.h"

#include <nlohmann/json.hpp>

#include "config/keys.h"

namespace mxtc::cli {
namespace {

Json to_json(const YamlNode& node) {
  if (!node.is_map()) {
    const Json typed = Json::parse(node.text, nullptr, false);
    return typed.is_number() || typed.is_boolean() ? typed : Json(node.text);
  }
  Json object = Json::object();
  for (const YamlNode& child : node.children) object[child.key] = to_json(child);
  return object;
}

}  // namespace

Json to_json(const Config& config) { return to_json(parse_yaml(to_yaml(config), "configuration")); }

}  // namespace mxtc::cli
