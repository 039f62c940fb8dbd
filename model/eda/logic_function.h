// A Boolean function as Liberty writes one, evaluated on 64 cases at once.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mxtc {

class LogicFunction {
 public:
  // Nothing if `text` is malformed, is very long, or uses a name that is not one of `variables`.
  static std::optional<LogicFunction> parse(std::string_view text,
                                            std::span<const std::string> variables);

  // Variable i has the value values[nets[i]].
  uint64_t operator()(const uint64_t* values, const int* nets) const;

 private:
  class Parser;
  enum class Operation : uint8_t { variable, zero, invert, both, either, differ };
  struct Instruction {
    Operation operation;
    uint16_t variable = 0;
  };

  std::vector<Instruction> postfix_;
};

}  // namespace mxtc
