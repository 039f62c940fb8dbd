#include "cli/engines.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "io/table.h"

namespace mxtc::cli {

Engine timed_engine(const std::string& name) {
  return name == "cycle" ? Engine::cycle : name == "rtl" ? Engine::rtl : Engine::tlm;
}

void warn_if_slow(Engine engine, double products) {
  constexpr double products_per_minute = 3e9;  // the order of both clocked engines on one core
  const double minutes = products / products_per_minute;
  if (engine == Engine::tlm || minutes < 5) return;
  warn(
      fmt::format("{} products will take roughly {} on a clocked engine; --engine tlm gives the "
                  "same bits and cycles",
                  format_si(products),
                  minutes < 120 ? fmt::format("{:.0f} minutes", minutes)
                                : fmt::format("{:.0f} hours", minutes / 60)));
}

}  // namespace mxtc::cli
