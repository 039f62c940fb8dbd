#include "eda/code_coverage.h"

#include <fmt/core.h>

#include <map>
#include <random>
#include <sstream>
#include <tuple>

#include "eda/build_cache.h"

namespace mxtc {
namespace {

// A record is  C '<1>key<2>value<1>key<2>value...' count
std::string field(const std::string& record, const std::string& key) {
  const size_t at = record.find('\1' + key + '\2');
  if (at == std::string::npos) return "";
  const size_t first = at + key.size() + 2;
  return record.substr(first, std::min(record.find('\1', first), record.rfind('\'')) - first);
}

}  // namespace

CodeCoverage read_code_coverage(const std::function<void(const Path&)>& write) {
  const Path path = cache_folder() / fmt::format("coverage-{:08x}.dat", std::random_device()());
  write(path);
  std::istringstream records(read_text_file(path));
  std::filesystem::remove(path);

  using Place = std::tuple<bool, std::string, int, std::string>;  // toggle?, file, line, what
  std::map<Place, bool> hit;
  for (std::string record; std::getline(records, record);) {
    if (!record.starts_with("C '")) continue;
    const Place place{field(record, "page").starts_with("v_toggle"),
                      Path(field(record, "f")).filename(), std::stoi(field(record, "l")),
                      field(record, "o")};
    hit[place] |= !record.ends_with(" 0");
  }

  CodeCoverage coverage;
  for (const auto& [place, was_hit] : hit) {
    const auto& [toggle, file, line, what] = place;
    CodePoints& points = toggle ? coverage.toggles : coverage.lines;
    ++points.total;
    if (!was_hit) points.missed.push_back(fmt::format("{}:{} {}", file, line, what));
  }
  return coverage;
}

}  // namespace mxtc
