#include "reports/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "config/keys.h"

namespace mxtc {
Json json_number(double value) {
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  return std::isnan(value) ? Json() : Json(value);
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json to_json(const YamlNode& node) {
  if (!node.is_map()) {
    const Json value = Json::parse(node.text, nullptr, false);
    return value.is_number() || value.is_boolean() ? value : Json(node.text);
  }
  Json object = Json::object();
  for (const YamlNode& child : node.children) object[child.key] = to_json(child);
  return object;
}

Json to_json(const Config& config) { return to_json(parse_yaml(to_yaml(config), "configuration")); }

}  // namespace mxtc
