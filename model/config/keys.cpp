#include "config/keys.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <vector>

#include "io/text.h"
#include "numerics/error.h"

namespace mxtc {
namespace {

using Words = std::vector<std::string_view>;

constexpr unsigned float_only = 1U << static_cast<int>(AccumulatorKind::floating);
constexpr unsigned fixed_only = 1U << static_cast<int>(AccumulatorKind::fixed);

constexpr std::array<std::string_view, 3> overflow_names{"infinity", "saturate", "wrap"};

int read_power_of_two(const YamlNode& node, int low, int high, std::string_view why = "") {
  const double value = node.as_number();
  for (int legal = low; legal <= high; legal *= 2) {
    if (value == legal) return legal;
  }
  node.expected(fmt::format("a power of two from {} to {}{}", low, high, why));
}

// `field` is a lambda that gives a reference into a Config, const or not.
#define MXTC_FIELD(member) ([](auto& config) -> auto& { return config.member; })

template <class Field>
Key integer_key(std::string_view path, Field field, int64_t low, int64_t high,
                unsigned kinds = ~0U) {
  return {path,
          [=](const YamlNode& node, Config& config) {
            auto& value = field(config);
            value =
                static_cast<std::remove_reference_t<decltype(value)>>(node.as_integer(low, high));
          },
          [=](const Config& config) { return std::to_string(field(config)); }, kinds};
}

// An integer, or a word for its absence.
template <class Field>
Key optional_key(std::string_view path, Field field, int low, int64_t high, std::string_view word) {
  return {path,
          [=](const YamlNode& node, Config& config) {
            try {
              if (!node.is(word)) field(config) = node.as_integer(low, high);
            } catch (const InputError&) {
              node.expected(fmt::format("'{}' or a whole number from {} to {}", word, low, high));
            }
          },
          [=](const Config& config) {
            return field(config) ? std::to_string(*field(config)) : std::string(word);
          }};
}

template <class Field>
Key bool_key(std::string_view path, Field field, unsigned kinds = ~0U) {
  return {path, [=](const YamlNode& node, Config& config) { field(config) = node.as_bool(); },
          [=](const Config& config) { return field(config) ? "true" : "false"; }, kinds};
}

// `words` names the enumerators in order.
template <class Field>
Key choice_key(std::string_view path, Field field, const Words& words) {
  return {
      path,
      [=](const YamlNode& node, Config& config) {
        auto& value = field(config);
        value = static_cast<std::remove_reference_t<decltype(value)>>(node.as_choice(words));
      },
      [=](const Config& config) { return std::string(words[static_cast<int>(field(config))]); }};
}

template <class Field>
Key rounding_key(std::string_view path, Field field, const std::vector<Rounding>& legal,
                 unsigned kinds = ~0U) {
  Words words;
  for (const Rounding mode : legal) words.push_back(to_string(mode));
  return {
      path,
      [=](const YamlNode& node, Config& config) { field(config) = legal[node.as_choice(words)]; },
      [=](const Config& config) { return std::string(to_string(field(config))); }, kinds};
}

template <class Field>
Key format_key(std::string_view path, Field field) {
  return {path,
          [=](const YamlNode& node, Config& config) {
            field(config) = read_format(node, field(config));
          },
          [=](const Config& config) { return to_string(field(config)); }};
}

void read_lanes(const YamlNode& node, Config& config) {
  config.design.datapath.lanes = read_power_of_two(node, 1, 256);
}

void read_group(const YamlNode& node, Config& config) {
  config.design.datapath.group = read_power_of_two(node, 1, config.design.lanes_per_block(),
                                                   " (the lanes and the block limit it)");
}

void read_overflow(const YamlNode& node, Config& config) {
  Accumulator& accumulator = config.design.accumulator;
  // Each kind's two modes are neighbours in the enumeration.
  const int first = accumulator.kind == AccumulatorKind::fixed ? 1 : 0;
  const auto legal = std::span(overflow_names).subspan(first, 2);
  accumulator.overflow = static_cast<Overflow>(first + node.as_choice(legal));
}

void read_promote_every(const YamlNode& node, Config& config) {
  const int lanes = config.design.datapath.lanes;
  const int64_t products = node.as_integer(0, max_k / 2);
  if (products % lanes != 0) node.expected(fmt::format("0 or a multiple of the {} lanes", lanes));
  config.design.accumulator.promote_every = static_cast<int>(products);
}

double read_between(const YamlNode& node, double low, double high) {
  const double value = node.as_number();
  if (value < low || value > high) node.expected(fmt::format("from {} to {}", low, high));
  return value;
}

std::string quoted(const std::string& text) {
  YAML::Emitter emitter;
  return (emitter << text).c_str();
}

std::vector<Key> make_keys() {
  using enum Rounding;
  const std::vector<Rounding> modes{nearest_even, nearest_away, toward_zero, down, to_odd};
  return {
      format_key("operands.a", MXTC_FIELD(design.a)),
      format_key("operands.b", MXTC_FIELD(design.b)),
      choice_key("operands.scale_rule", MXTC_FIELD(rules.scale_rule),
                 {"floor", "ceil", "rceil", "even"}),
      rounding_key("operands.rounding", MXTC_FIELD(rules.rounding),
                   {nearest_even, nearest_away, nearest_toward_zero}),
      choice_key("operands.overflow", MXTC_FIELD(rules.overflow), {"saturate", "nonfinite"}),
      choice_key("operands.factor", MXTC_FIELD(rules.factor), {"tensor", "row"}),

      {"datapath.lanes", read_lanes,
       [](const Config& config) { return std::to_string(config.design.datapath.lanes); }},
      {"datapath.group", read_group,
       [](const Config& config) { return std::to_string(config.design.datapath.group); }},
      optional_key("datapath.align_bits", MXTC_FIELD(design.datapath.align_bits), 1, 48, "exact"),
      rounding_key("datapath.align_rounding", MXTC_FIELD(design.datapath.align_rounding),
                   {toward_zero, down}),
      optional_key("datapath.align_floor", MXTC_FIELD(design.datapath.align_floor), -300, 300,
                   "none"),
      bool_key("datapath.align_accumulator", MXTC_FIELD(design.datapath.align_accumulator)),

      choice_key("accumulator.kind", MXTC_FIELD(design.accumulator.kind),
                 {"float", "fixed", "exact"}),
      integer_key("accumulator.exponent_bits", MXTC_FIELD(design.accumulator.exponent_bits), 4, 8,
                  float_only),
      integer_key("accumulator.mantissa_bits", MXTC_FIELD(design.accumulator.mantissa_bits), 1, 23,
                  float_only),
      bool_key("accumulator.subnormals", MXTC_FIELD(design.accumulator.subnormals), float_only),
      integer_key("accumulator.bits", MXTC_FIELD(design.accumulator.bits), 8, 128, fixed_only),
      integer_key("accumulator.fraction_bits", MXTC_FIELD(design.accumulator.fraction_bits), -64,
                  128, fixed_only),
      rounding_key("accumulator.rounding", MXTC_FIELD(design.accumulator.rounding), modes,
                   float_only | fixed_only),
      {"accumulator.overflow", read_overflow,
       [](const Config& config) {
         return std::string(overflow_names[static_cast<int>(config.design.accumulator.overflow)]);
       },
       float_only | fixed_only},
      {"accumulator.promote_every", read_promote_every,
       [](const Config& config) {
         return std::to_string(config.design.accumulator.promote_every);
       }},

      choice_key("output.format", MXTC_FIELD(design.output.format), {"fp32", "bf16", "fp16"}),
      rounding_key("output.rounding", MXTC_FIELD(design.output.rounding), modes),

      integer_key("array.rows", MXTC_FIELD(array.rows), 1, 1024),
      integer_key("array.columns", MXTC_FIELD(array.columns), 1, 1024),
      choice_key("array.dataflow", MXTC_FIELD(array.dataflow),
                 {"output_stationary", "weight_stationary"}),
      {"array.clock_mhz",
       [](const YamlNode& node, Config& config) {
         if (!node.is("auto")) config.array.clock_mhz = read_between(node, 1, 100'000);
       },
       [](const Config& config) {
         return config.array.clock_mhz ? fmt::to_string(*config.array.clock_mhz) : "auto";
       }},

      integer_key("memory.scratchpad_kib", MXTC_FIELD(memory.scratchpad_kib), 1, 1 << 24),
      {"memory.dram_bytes_per_cycle",
       [](const YamlNode& node, Config& config) {
         config.memory.dram_bytes_per_cycle = read_between(node, 0.01, 1e9);
       },
       [](const Config& config) { return fmt::to_string(config.memory.dram_bytes_per_cycle); }},
      integer_key("memory.dram_latency_cycles", MXTC_FIELD(memory.dram_latency_cycles), 0,
                  1'000'000),

      optional_key("tiling.m", MXTC_FIELD(tiling.m), 1, max_k, "auto"),
      optional_key("tiling.n", MXTC_FIELD(tiling.n), 1, max_k, "auto"),
      optional_key("tiling.k", MXTC_FIELD(tiling.k), 1, max_k, "auto"),

      {"technology",
       [](const YamlNode& node, Config& config) { config.technology = node.as_text(); },
       [](const Config& config) { return quoted(config.technology); }},
  };
}

#undef MXTC_FIELD

}  // namespace

std::span<const Key> config_keys() {
  static const std::vector<Key> keys = make_keys();
  return keys;
}

const Key* find_key(std::string_view path) {
  const auto keys = config_keys();
  const auto found =
      std::find_if(keys.begin(), keys.end(), [&](const Key& key) { return key.path == path; });
  return found != keys.end() ? &*found : nullptr;
}

Format read_format(const YamlNode& node, const Format& inherited) {
  if (!node.is_map()) {
    Words words;
    for (const NamedFormat& named : named_formats()) words.push_back(named.name);
    return named_formats()[node.as_choice(words)].format;
  }
  node.require_map(Words{"element", "block", "scale"});
  Format format = inherited.has_scales() ? inherited : Format{inherited.element};
  if (const YamlNode* element = node.find("element")) {
    const auto type = find_element_type(lowercase(element->text));
    if (!type) element->expected("eXmY (X >= 2, Y >= 1, X + Y <= 7) or int2 to int8");
    format.element = *type;
  }
  if (const YamlNode* block = node.find("block")) format.block = read_power_of_two(*block, 8, 128);
  if (const YamlNode* scale = node.find("scale")) {
    format.scale = scale->as_choice(Words{"e8m0", "e4m3"}) == 0 ? ScaleType::e8m0 : ScaleType::e4m3;
  }
  return format;
}

Format parse_format(const std::string& text, const std::string& source) {
  YamlNode node = parse_yaml(text, source, false);
  node.key = "the format";
  return read_format(node);
}

std::string to_yaml(const Config& config) {
  std::string text;
  std::string_view section;
  for (const Key& key : config_keys()) {
    if (!key.applies_to(config.design.accumulator.kind)) continue;
    const size_t dot = key.path.find('.');
    if (dot == std::string_view::npos) {
      text += fmt::format("{}: {}\n", key.path, key.write(config));
      continue;
    }
    if (section != key.path.substr(0, dot)) {
      section = key.path.substr(0, dot);
      text += fmt::format("{}:\n", section);
    }
    text += fmt::format("  {}: {}\n", key.path.substr(dot + 1), key.write(config));
  }
  return text;
}

}  // namespace mxtc
