#include "io/json.h"

#include <nlohmann/json.hpp>

#include "numerics/error.h"

namespace mxtc {

nlohmann::json parse_json(std::string_view text, std::string_view source) {
  nlohmann::json root;
  try {
    root = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.NAME] cause"
    throw InputError("{} is not valid JSON:{:.200}", source, message.substr(message.find(']') + 1));
  }
  if (!root.is_object()) throw InputError("{} must be a JSON object", source);
  return root;
}

const nlohmann::json& json_member(const nlohmann::json& object, std::string_view key) {
  static const nlohmann::json null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

}  // namespace mxtc
