#include "tensors/native.h"

#include "config/keys.h"

namespace mxtc {
namespace {

std::optional<Array> member(const Arrays& arrays, std::string_view name) {
  const auto found = arrays.find(name);
  if (found == arrays.end()) return std::nullopt;
  if (!found->second.problem.empty()) throw InputError("{}: {}", name, found->second.problem);
  return found->second;
}

StoredTensor describe_native(const Arrays& arrays, ScaleLayout layout) {
  QuantizedArrays parts;
  parts.elements = member(arrays, native_tensor_name).value_or(Array{});
  if (!parts.elements.dtype.is_byte()) {
    throw InputError("'codes' must be uint8, not {}", parts.elements.dtype.name);
  }
  parts.shape = parts.elements.shape;
  parts.scales = member(arrays, "scales");
  if (const auto factor = member(arrays, "tensor_scale")) parts.factor = {*factor};
  parts.layout = layout;
  if (const auto stated = member(arrays, "scale_layout")) {
    const std::string word = read_string(*stated);
    if (word != "plain" && word != "swizzled") {
      throw InputError("'scale_layout' must be plain or swizzled, not '{}'", word);
    }
    parts.layout = word == "plain" ? ScaleLayout::plain : ScaleLayout::swizzled;
  }
  if (const auto format = member(arrays, "format")) {
    return parts.describe(parse_format(read_string(*format), "format"));
  }
  return parts.describe("as configured", [](const Format& assumed) { return assumed; });
}

}  // namespace

bool is_native(const Arrays& arrays) { return arrays.contains(native_tensor_name); }

Catalog native_catalog(const Arrays& arrays) {
  Catalog catalog;
  for (const auto& [name, array] : arrays) catalog[name] = {plain_entry(array).describe, false};
  catalog[std::string(native_tensor_name)] = {
      [arrays](ScaleLayout layout) { return describe_native(arrays, layout); }};
  return catalog;
}

}  // namespace mxtc
