// The subcommands, in the order that --help lists them.
#pragma once

#include <array>
#include <memory>

#include "cli/command.h"

namespace mxtc::cli {

std::unique_ptr<Command> make_config_command();

struct CommandEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)();
};

inline constexpr auto commands = std::to_array<CommandEntry>({
    {"config", "Print the resolved configuration and its derived widths", make_config_command},
});

}  // namespace mxtc::cli
