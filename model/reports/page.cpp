#include "reports/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "io/embedded.h"

namespace mxtc {

std::span<const EmbeddedFile> page_files();

namespace {

std::string_view asset(std::string_view name) {
  const auto files = page_files();
  return std::find_if(files.begin(), files.end(),
                      [&](const EmbeddedFile& file) { return file.name == name; })
      ->text;
}

}  // namespace

std::string make_page(const std::string& kind, const Json& data) {
  // With no '<' in it, no name can end the script element.
  std::string escaped;
  for (const char letter : dump(data, -1))
    escaped += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return fmt::format(fmt::runtime(asset("page.html")), fmt::arg("kind", kind),
                     fmt::arg("style", asset("page.css")), fmt::arg("data", escaped),
                     fmt::arg("charts", asset("chart.min.js")),
                     fmt::arg("common", asset("page.js")), fmt::arg("script", asset(kind + ".js")));
}

}  // namespace mxtc
