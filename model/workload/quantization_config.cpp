// Which layers a quantized checkpoint leaves alone, in the words of each quantizing tool.
#include <fnmatch.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "io/json.h"
#include "io/text.h"
#include "numerics/error.h"
#include "workload/transformer.h"

namespace mxtc {
namespace {

using Json = nlohmann::json;

constexpr size_t max_pattern_length = 1000;

// A module's name, a glob, or "re:" and a regular expression. Naming a module covers its parts.
class Patterns {
 public:
  void add(const Json& list) {
    for (const Json& item : list) {
      if (!item.is_string() || item.get_ref<const std::string&>().size() > max_pattern_length) {
        throw InputError("quantization_config must name modules by strings of up to {} characters",
                         max_pattern_length);
      }
      add(item.get<std::string>());
    }
  }

  void add(const std::string& pattern) {
    if (!pattern.starts_with("re:")) {
      globs_.push_back(fmt::format("*.{}.*", pattern));
      return;
    }
    try {
      expressions_.emplace_back(pattern.substr(3));
    } catch (const std::regex_error&) {
      throw InputError("quantization_config: '{}' is not a regular expression", pattern);
    }
  }

  bool empty() const { return globs_.empty() && expressions_.empty(); }

  bool match(const std::string& module) const {
    const std::string dotted = fmt::format(".{}.", module);
    return std::any_of(globs_.begin(), globs_.end(),
                       [&](const std::string& glob) {
                         return ::fnmatch(glob.c_str(), dotted.c_str(), 0) == 0;
                       }) ||
           std::any_of(expressions_.begin(), expressions_.end(), [&](const std::regex& expression) {
             return std::regex_search(module, expression, std::regex_constants::match_continuous);
           });
  }

 private:
  std::vector<std::string> globs_;
  std::vector<std::regex> expressions_;
};

// The modules that may be quantized; empty for all.
Patterns read_targets(const Json& settings, std::string_view method) {
  Patterns targets;
  if (method == "mxfp4") targets.add(std::string("experts"));
  for (const Json& group : json_member(settings, "config_groups")) {
    const Json& names = json_member(group, "targets");
    if (std::find(names.begin(), names.end(), "Linear") != names.end()) return {};
    targets.add(names);
  }
  return targets;
}

}  // namespace

Quantization read_quantization(const Json& settings) {
  if (!settings.is_object() || settings.empty()) return {};
  const Json& named = json_member(settings, "quant_method");
  const std::string method = named.is_string() ? lowercase(named.get<std::string>()) : "";
  Patterns skipped;
  for (const char* key : {"modules_to_not_convert", "ignore", "exclude", "exclude_modules",
                          "ignored_layers", "llm_int8_skip_modules"}) {
    skipped.add(json_member(settings, key));
  }
  // These methods leave the head alone without saying so.
  if ((method == "gptq" || method == "awq" || method == "bitsandbytes" || method == "fp8") &&
      json_member(settings, "lm_head") != true) {
    skipped.add(std::string("lm_head"));
  }
  const Json& cache = json_member(settings, "kv_cache_scheme");
  return {[skipped, targets = read_targets(settings, method)](const std::string& module) {
            return skipped.match(module) || (!targets.empty() && !targets.match(module));
          },
          json_member(settings, "kv_cache_quant_algo") == "FP8" ||
              (json_member(cache, "num_bits") == 8 && json_member(cache, "type") == "float")};
}

}  // namespace mxtc
