// Turns the command line into a command that is ready to run.
#pragma once

#include <memory>

#include "cli/command.h"

namespace mxtc::cli {

// Null when the command line asked only for help or the version, which has been printed.
std::unique_ptr<Command> parse_command_line(int argc, char** argv, Common& common);

}  // namespace mxtc::cli
