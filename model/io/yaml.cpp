#include "io/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <set>
#include <sstream>

#include "io/text.h"
#include "numerics/error.h"

namespace mxtc {
namespace {

// Aliases can make a small file stand for a huge or endless tree.
constexpr int max_depth = 32;
constexpr int64_t max_nodes = 2'000'000;

template <class T>
std::optional<T> parse_all(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// At a comma outside brackets, yaml-cpp finds empty documents for ever, until memory runs out.
// A first pass with this handler stops it.
class ProgressCheck : public YAML::EventHandler {
  using Mark = YAML::Mark;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const Mark& mark) override {
    if (mark.pos == position_) throw YAML::ParserException(mark, "a stray comma");
    position_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark&, YAML::anchor_t) override {}
  void OnAlias(const Mark&, YAML::anchor_t) override {}
  void OnScalar(const Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const Mark&, const std::string&, YAML::anchor_t, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark&, const std::string&, YAML::anchor_t, Style) override {}
  void OnMapEnd() override {}

  int position_ = -1;
};

std::vector<YAML::Node> load_documents(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (ProgressCheck check; parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(text);
}

class TreeBuilder {
 public:
  TreeBuilder(std::string source, bool numbered)
      : source_(std::move(source)), numbered_(numbered) {}

  std::string where(const YAML::Mark& mark) const {
    return numbered_ && !mark.is_null() ? fmt::format("{}:{}", source_, mark.line + 1) : source_;
  }

  YamlNode build(const YAML::Node& from, const std::string& key, const YAML::Mark& mark,
                 int depth) {
    YamlNode node{YamlNode::Kind::null, where(mark), key, {}, {}};
    if (depth > max_depth || ++nodes_ > max_nodes) {
      throw InputError("{}: YAML may nest {} deep and hold {} values, aliases included", node.where,
                       max_depth, max_nodes);
    }
    if (from.IsScalar()) {
      node.kind = YamlNode::Kind::scalar;
      node.text = from.Scalar();
    } else if (from.IsSequence()) {
      node.kind = YamlNode::Kind::list;
      for (const YAML::Node& item : from) {
        node.children.push_back(build(item, key, item.Mark(), depth + 1));
      }
    } else if (from.IsMap()) {
      node.kind = YamlNode::Kind::map;
      add_entries(from, node, depth);
    }
    return node;
  }

 private:
  void add_entries(const YAML::Node& from, YamlNode& map, int depth) {
    std::set<std::string> keys;
    std::vector<YamlNode> merged;
    for (const auto& entry : from) {
      YamlNode child = build(entry.second, entry.first.Scalar(), entry.first.Mark(), depth + 1);
      if (!keys.insert(child.key).second) {
        throw InputError("{}: the key '{}' is given twice", child.where, child.key);
      }
      if (child.key != "<<") {
        map.children.push_back(std::move(child));
      } else {
        merged = child.is_list() ? std::move(child.children) : std::vector{std::move(child)};
      }
    }
    for (YamlNode& other : merged) {
      if (!other.is_map()) other.expected("a mapping");
      for (YamlNode& child : other.children) {
        if (keys.insert(child.key).second) map.children.push_back(std::move(child));
      }
    }
  }

  std::string source_;
  bool numbered_;
  int64_t nodes_ = 0;
};

}  // namespace

bool YamlNode::is(std::string_view word) const { return is_scalar() && lowercase(text) == word; }

const YamlNode* YamlNode::find(std::string_view child_key) const {
  const auto found = std::find_if(children.begin(), children.end(),
                                  [&](const YamlNode& child) { return child.key == child_key; });
  return is_map() && found != children.end() ? &*found : nullptr;
}

const std::string& YamlNode::as_text() const {
  if (!is_scalar()) expected("text");
  return text;
}

int64_t YamlNode::as_integer(int64_t low, int64_t high) const {
  std::optional<int64_t> value = parse_all<int64_t>(text);
  if (const auto real = parse_all<double>(text);
      !value && real && std::abs(*real) < 0x1p53 && *real == std::floor(*real)) {
    value = static_cast<int64_t>(*real);
  }
  if (!value || *value < low || *value > high) {
    expected(fmt::format("a whole number from {} to {}", low, high));
  }
  return *value;
}

double YamlNode::as_number() const {
  const std::optional<double> value = parse_all<double>(text);
  if (!value || !std::isfinite(*value)) expected("a number");
  return *value;
}

bool YamlNode::as_bool() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(lowercase(text)), value)) expected("true or false");
  return value;
}

size_t YamlNode::as_choice(std::span<const std::string_view> words) const {
  const auto found = std::find_if(words.begin(), words.end(), [&](auto word) { return is(word); });
  if (found == words.end()) expected(fmt::format("one of {}", fmt::join(words, ", ")));
  return found - words.begin();
}

void YamlNode::require_map(std::span<const std::string_view> legal_keys) const {
  if (!is_map()) expected(fmt::format("a mapping with keys among {}", fmt::join(legal_keys, ", ")));
  for (const YamlNode& child : children) {
    if (std::find(legal_keys.begin(), legal_keys.end(), child.key) == legal_keys.end()) {
      child.unknown_key(legal_keys);
    }
  }
}

void YamlNode::expected(std::string_view what) const {
  const std::string found = is_scalar() ? fmt::format("'{:.60}'", text)
                            : is_list() ? "a list"
                            : is_map()  ? "a mapping"
                                        : "empty";
  throw InputError("{}: {} must be {}, not {}", where, key.empty() ? "the file" : key, what, found);
}

void YamlNode::unknown_key(std::span<const std::string_view> legal_keys) const {
  throw InputError("{}: unknown key '{}'; the nearest legal one is '{}'", where, key,
                   nearest_word(key, legal_keys));
}

YamlNode load_yaml(const Path& path) { return parse_yaml(read_text_file(path), path.string()); }

YamlNode parse_yaml(const std::string& given, const std::string& source, bool numbered) {
  std::string text = given;
  // yaml-cpp does not end a line at a lone CR, so a first comment would swallow the whole file.
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  TreeBuilder builder(source, numbered);
  try {
    YamlNode root;
    root.where = source;
    for (const YAML::Node& document : load_documents(text)) {
      if (document.IsNull()) continue;
      if (root.kind != YamlNode::Kind::null) {
        throw InputError("{}: a second YAML document begins here; there may be only one",
                         builder.where(document.Mark()));
      }
      root = builder.build(document, "", document.Mark(), 0);
    }
    return root;
  } catch (const YAML::Exception& error) {
    // Neither of these causes shows in an editor, or in yaml-cpp's message.
    const auto holds = [&](const char* part) { return text.find(part) != std::string::npos; };
    throw InputError("{}: not valid YAML: {}{}{}", builder.where(error.mark), error.msg,
                     holds("\n\t") ? "; indent with spaces, not tabs" : "",
                     holds("\xC2\xA0") ? "; the file holds a no-break space" : "");
  }
}

}  // namespace mxtc
