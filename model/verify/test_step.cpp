#include "verify/test_step.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/text.h"
#include "numerics/bits.h"
#include "numerics/error.h"
#include "verify/hex.h"

namespace mxtc {
namespace {

bool parse_code(std::string_view digits, int bits, uint8_t& code) {
  uint32_t word = 0;
  const bool legal = parse_hex(digits, bits, {&word, 1});
  code = static_cast<uint8_t>(word);
  return legal;
}

bool parse_item(const Design& design, std::string_view value, TestStep& step) {
  if (value == "promote") {
    step.promote = true;
    return design.promotes();
  }
  std::string_view key = take_until(value, '=');
  if (key == "state") {
    const Widths widths = derive_widths(design);
    std::vector<uint32_t> words(words_for(widths.state_bits));
    if (!parse_hex(value, widths.state_bits, words)) return false;
    step.state = unpack_state(design, widths, words);
    return true;
  }
  const bool scales = design.a.has_scales() && key.starts_with('s');
  if (scales) key.remove_prefix(1);
  std::vector<uint8_t>& a = scales ? step.a_scales : step.a;
  std::vector<uint8_t>& b = scales ? step.b_scales : step.b;
  const int64_t index = parse_decimal(key).value_or(-1);
  if (index < 0 || index >= std::ssize(a)) return false;
  return parse_code(take_until(value, ':'), scales ? 8 : design.a.element.bits(), a[index]) &&
         parse_code(value, scales ? 8 : design.b.element.bits(), b[index]);
}

}  // namespace

TestStep::TestStep(const Design& design)
    : a(design.datapath.lanes),
      b(a),
      a_scales(design.blocks_per_step(), unit_scale(design.a.scale)),
      b_scales(a_scales) {}

DotState run_step(const Stages& stages, const TestStep& step, Step& stages_out) {
  stages.run(step.operands(), step.state.accumulator, stages_out);
  DotState after{stages_out.stored, step.state.outer};
  if (step.promote) promote(after);
  return after;
}

std::string to_text(const Design& design, const TestStep& step) {
  const Widths widths = derive_widths(design);
  std::vector<uint32_t> words(words_for(widths.state_bits));
  pack_state(design, widths, step.state, words);
  const std::string digits = to_hex(words, widths.state_bits);
  std::string text =
      "state=" + digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  const uint8_t one = unit_scale(design.a.scale);
  for (size_t i = 0; i < step.a_scales.size(); ++i) {
    if (step.a_scales[i] == one && step.b_scales[i] == one) continue;
    text += fmt::format(",s{}={:x}:{:x}", i, step.a_scales[i], step.b_scales[i]);
  }
  for (size_t i = 0; i < step.a.size(); ++i) {
    if (step.a[i] == 0 && step.b[i] == 0) continue;
    text += fmt::format(",{}={:x}:{:x}", i, step.a[i], step.b[i]);
  }
  return step.promote ? text + ",promote" : text;
}

TestStep parse_test_step(const Design& design, std::string_view text) {
  TestStep step(design);
  do {
    const std::string_view item = take_until(text, ',');
    if (!parse_item(design, item, step)) {
      throw InputError(
          "'{}' is no part of a step of this design; a step reads like "
          "state=3f800000,s0=7f:82,3=2:f and needs the configuration that it was made with",
          item);
    }
  } while (!text.empty());
  return step;
}

}  // namespace mxtc
