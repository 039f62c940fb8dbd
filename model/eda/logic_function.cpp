#include "eda/logic_function.h"

#include <algorithm>
#include <array>
#include <utility>

namespace mxtc {
namespace {

constexpr size_t longest_text = 4096;
constexpr int deepest_nesting = 16;
// Each level of nesting holds at most one operand for each of the three binary operators.
constexpr int stack_size = 3 * (deepest_nesting + 1) + 1;

}  // namespace

// From the loosest: + or |, then * or & or a space, then ^, then ! before or ' after.
class LogicFunction::Parser {
 public:
  Parser(std::string_view text, std::span<const std::string> variables)
      : rest_(text), variables_(variables) {}

  std::optional<LogicFunction> parse() {
    if (rest_.size() > longest_text || !sum(0) || !at_end()) return std::nullopt;
    return function_;
  }

 private:
  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n\\"), rest_.size()));
    return rest_.empty();
  }
  bool sees(std::string_view symbols) {
    return !at_end() && symbols.find(rest_.front()) != std::string_view::npos;
  }
  bool accept(std::string_view symbols) {
    if (!sees(symbols)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void emit(Operation operation) { function_.postfix_.push_back({operation}); }

  bool sum(int depth) {
    if (depth > deepest_nesting || !product(depth)) return false;
    while (accept("+|")) {
      if (!product(depth)) return false;
      emit(Operation::either);
    }
    return true;
  }

  bool product(int depth) {
    if (!parity(depth)) return false;
    while (accept("*&") || !(at_end() || sees("+|)"))) {
      if (!parity(depth)) return false;
      emit(Operation::both);
    }
    return true;
  }

  bool parity(int depth) {
    if (!factor(depth)) return false;
    while (accept("^")) {
      if (!factor(depth)) return false;
      emit(Operation::differ);
    }
    return true;
  }

  bool factor(int depth) {
    bool inverted = false;
    while (accept("!")) inverted = !inverted;
    if (!(accept("(") ? sum(depth + 1) && accept(")") : name())) return false;
    while (accept("'")) inverted = !inverted;
    if (inverted) emit(Operation::invert);
    return true;
  }

  bool name() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n\\+|*&^!'()"));
    rest_.remove_prefix(word.size());
    if (word == "0" || word == "1") {
      emit(Operation::zero);
      if (word == "1") emit(Operation::invert);
      return true;
    }
    const auto found = std::ranges::find(variables_, word);
    function_.postfix_.push_back(
        {Operation::variable, static_cast<uint16_t>(found - variables_.begin())});
    return !word.empty() && found != variables_.end();
  }

  std::string_view rest_;
  std::span<const std::string> variables_;
  LogicFunction function_;
};

std::optional<LogicFunction> LogicFunction::parse(std::string_view text,
                                                  std::span<const std::string> variables) {
  return Parser(text, variables).parse();
}

uint64_t LogicFunction::operator()(const uint64_t* values, const int* nets) const {
  std::array<uint64_t, stack_size> stack;
  uint64_t* below = stack.data();
  uint64_t top = 0;
  for (const Instruction instruction : postfix_) {
    switch (instruction.operation) {
      case Operation::variable:
        *below++ = std::exchange(top, values[nets[instruction.variable]]);
        break;
      case Operation::zero: *below++ = std::exchange(top, 0); break;
      case Operation::invert: top = ~top; break;
      case Operation::both: top &= *--below; break;
      case Operation::either: top |= *--below; break;
      case Operation::differ: top ^= *--below; break;
    }
  }
  return top;
}

}  // namespace mxtc
