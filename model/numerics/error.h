// The two kinds of failure that reach a user. Each message is one line that names the cause.
#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace mxtc {

// Bad usage, a bad file or an illegal design: exit status 2.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

// A missing or failed outside tool: exit status 3.
class ToolError : public std::runtime_error {
 public:
  template <class... Args>
  explicit ToolError(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

// Runs `action`, and puts `where` in front of any complaint.
template <class Action>
auto in_context(std::string_view where, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError("{}: {}", where, error.what());
  }
}

}  // namespace mxtc
