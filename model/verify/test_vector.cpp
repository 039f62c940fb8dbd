#include "verify/test_vector.h"

#include <fmt/core.h>

#include "numerics/bits.h"
#include "numerics/error.h"
#include "verify/explain.h"
#include "verify/hex.h"
#include "verify/settings.h"
#include "verify/shrink.h"

namespace mxtc {
namespace {

// A vector is shrunk and written as one long step of this design. Its integer accumulator holds
// the bits of the start as they are, NaN payloads included.
Design flattened(const VectorShape& shape) {
  Design flat = shape.design;

  flat.a.block = flat.b.block = shape.design.lanes_per_block();
  flat.datapath = {.lanes = shape.steps * shape.design.datapath.lanes,
                   .group = 1,
                   .align_bits = {},
                   .align_floor = {}};
  flat.accumulator = {.kind = AccumulatorKind::fixed,
                      .bits = shape.start_bits() + 1,
                      .promote_every = shape.has_promote_flag() ? flat.datapath.lanes : 0};
  return flat;
}

TestStep to_flat_step(const Design& flat, const TestVector& vector) {
  TestStep step(flat);
  std::tie(step.a, step.b, step.a_scales, step.b_scales, step.promote) =
      std::tie(vector.a, vector.b, vector.a_scales, vector.b_scales, vector.promote);
  Words unsigned_start = vector.start;
  unsigned_start.push_back(0);
  step.state.accumulator = Exact::from_words(unsigned_start, flat.accumulator.bits, 0);
  return step;
}

TestVector from_flat_step(const VectorShape& shape, const TestStep& step) {
  TestVector vector;
  vector.append(step);
  vector.promote = step.promote;
  vector.start.resize(words_for(shape.start_bits()));
  step.state.accumulator.value.to_words(0, vector.start);
  return vector;
}

bool bits_differ(std::span<const uint32_t> x, std::span<const uint32_t> y, int low, int end) {
  for (; low < end; low += 32) {
    const int width = std::min(32, end - low);
    if (get_field(x, low, width) != get_field(y, low, width)) return true;
  }
  return false;
}

}  // namespace

std::optional<Start> find_start(std::string_view name) {
  const auto* const found = std::find(start_names.begin(), start_names.end(), name);
  if (found == start_names.end()) return std::nullopt;
  return static_cast<Start>(found - start_names.begin());
}

int VectorShape::start_bits() const {
  return start == Start::state ? answer_bits() : start == Start::c ? fp32.bits() : 0;
}

int VectorShape::answer_bits() const {
  return start == Start::state ? derive_widths(design).state_bits : design.output.layout().bits();
}

TestVector::TestVector(const VectorShape& shape) : start(words_for(shape.start_bits())) {
  const TestStep zeros(shape.design);
  for (int i = 0; i < shape.steps; ++i) append(zeros);
}

void TestVector::append(const TestStep& step) {
  a.insert(a.end(), step.a.begin(), step.a.end());
  b.insert(b.end(), step.b.begin(), step.b.end());
  a_scales.insert(a_scales.end(), step.a_scales.begin(), step.a_scales.end());
  b_scales.insert(b_scales.end(), step.b_scales.begin(), step.b_scales.end());
}

void TestVector::clear() {
  for (std::vector<uint8_t>* codes : {&a, &b, &a_scales, &b_scales}) codes->clear();
}

VectorModel::VectorModel(const VectorShape& shape)
    : shape_(shape),
      stages_(shape.design),
      widths_(derive_widths(shape.design)),
      answer_bits_(shape.answer_bits()),
      step_(shape.design),
      values_(shape.design),
      answer_(words_for(answer_bits_)) {}

const Words& VectorModel::answer(const TestVector& vector, const Observer& observer) {
  const Design& design = shape_.design;
  const bool raw = shape_.start == Start::state;
  const float c = shape_.start == Start::c ? std::bit_cast<float>(vector.start[0]) : 0;
  step_.state = raw ? unpack_state(design, widths_, vector.start) : start(design, c);
  const int64_t steps = std::ssize(vector.a) / design.datapath.lanes;
  for (int64_t index = 0; index < steps; ++index) {
    const auto slice = [index](const std::vector<uint8_t>& all, std::vector<uint8_t>& part) {
      std::copy_n(all.begin() + index * std::ssize(part), part.size(), part.begin());
    };
    slice(vector.a, step_.a);
    slice(vector.b, step_.b);
    slice(vector.a_scales, step_.a_scales);
    slice(vector.b_scales, step_.b_scales);
    step_.continues = index > 0;
    step_.promote = raw ? vector.promote : design.promotes_after(index, steps);
    DotState after = run_step(stages_, step_, values_);
    if (observer) observer(step_, values_, after);
    step_.state = std::move(after);
  }
  if (raw) {
    pack_state(design, widths_, step_.state, answer_);
  } else {
    answer_[0] = output_bits(design, finish(design, step_.state));
  }
  return answer_;
}

const Words& VectorModel::answer(const TestVector& vector, Coverage& coverage) {
  return answer(vector, [&](const TestStep& step, const Step& values, const DotState& after) {
    coverage.sample(step, values, after);
  });
}

DotState VectorModel::decode(std::span<const uint32_t> answer) const {
  if (shape_.start == Start::state) return unpack_state(shape_.design, widths_, answer);
  return {decode_float(answer[0], shape_.design.output.layout()), {}};
}

bool VectorModel::agree(std::span<const uint32_t> expected, std::span<const uint32_t> got,
                        Leniency leniency) const {
  if (!bits_differ(expected, got, 0, answer_bits_)) return true;
  const DotState state = decode(expected);
  if (state != decode(got)) return false;
  // Only specials and zero have more than one pattern.
  const auto accepts = [&](const Number& number, int low, int end) {
    return !bits_differ(expected, got, low, end) ||
           (number.is_finite() ? leniency.zero_sign : leniency.nan_payload);
  };
  const int outer_low = answer_bits_ - (shape_.has_promote_flag() ? fp32.bits() : 0);
  return accepts(state.accumulator, 0, outer_low) && accepts(state.outer, outer_low, answer_bits_);
}

std::string VectorModel::describe(std::span<const uint32_t> answer) const {
  const DotState state = decode(answer);
  return fmt::format("{} ({}{})", to_hex(answer, answer_bits_), to_decimal(state.accumulator),
                     shape_.has_promote_flag() ? ", outer " + to_decimal(state.outer) : "");
}

std::string VectorModel::explain(const TestVector& vector) {
  std::string text;
  int64_t index = 0;
  answer(vector, [&](const TestStep& step, const Step& values, const DotState& after) {
    text +=
        explain_step(stages_, {index++, step.operands(), step.state, values, after}, step.promote);
  });
  return text + fmt::format("answer {}\n", describe(answer_));
}

uint32_t output_bits(const Design& design, float output) {
  return encode_float(Number(output), design.output.layout());
}

std::string to_text(const VectorShape& shape, const TestVector& vector) {
  const Design flat = flattened(shape);
  return to_text(flat, to_flat_step(flat, vector));
}

TestVector parse_test_vector(const VectorShape& shape, std::string_view text) {
  const TestStep step = parse_test_step(flattened(shape), text);
  const Number& start = step.state.accumulator;
  if (!start.is_finite() || start.value.is_negative() || step.state.outer != Number()) {
    throw InputError("the state in '{}' has more than {} bits; see --start", text,
                     shape.start_bits());
  }
  return from_flat_step(shape, step);
}

std::string replay_command(const VectorShape& shape, const TestVector& vector) {
  std::string command = "mxtc vectors " + to_options(shape.design);
  if (shape.start != Start::c) {
    command += fmt::format(" --start {}", start_names[static_cast<int>(shape.start)]);
  }
  if (shape.steps != 1) command += fmt::format(" --steps {}", shape.steps);
  return command + " --replay " + to_text(shape, vector);
}

TestVector shrink(const VectorShape& shape, const TestVector& vector,
                  const std::function<bool(const TestVector&)>& fails) {
  const Design flat = flattened(shape);
  return from_flat_step(shape, shrink(flat, to_flat_step(flat, vector), [&](const TestStep& trial) {
                          return fails(from_flat_step(shape, trial));
                        }));
}

VectorSource::VectorSource(const Design& design, Start start, uint64_t seed)
    : design_(design),
      widths_(derive_widths(design)),
      start_(start),
      stimulus_(design, seed, 1, start),
      random_(~seed) {
  vector_.start.resize(words_for(VectorShape{design, start}.start_bits()));
}

const TestVector& VectorSource::next(int steps) {
  vector_.clear();
  if (start_ == Start::state) {
    const TestStep& step = stimulus_.next();
    vector_.append(step);
    vector_.promote = step.promote;
    pack_state(design_, widths_, step.state, vector_.start);
    return vector_;
  }
  for (int index = 0; index < steps; ++index) {
    // However long the vector, about one step may hold a corner that would hide the others.
    const TestStep& step =
        stimulus_.next(index == 0 ? nullptr : &stimulus_.after(),
                       design_.promotes_after(index, steps), random_.one_in(steps));
    if (index == 0 && start_ == Start::c) vector_.start[0] = encode_c(step.state);
    vector_.append(step);
  }
  return vector_;
}

// With what the state cannot show: signs of zero, payloads, and bits that storing c rounds away.
uint32_t VectorSource::encode_c(const DotState& state) {
  constexpr uint32_t sign = 1U << 31;
  const Number& c = design_.promotes() ? state.outer : state.accumulator;
  auto bits = std::bit_cast<uint32_t>(to_float(c));
  const auto noise = static_cast<uint32_t>(random_.bits());
  const uint32_t low_bit = 1U << random_.between(0, fp32.mantissa_bits - 1);
  if (c.special == Special::nan) return bits ^ (noise & (sign | (low_bit - 1)));
  if (bits == 0) return noise & sign;
  const bool holds_any_c = design_.promotes() || design_.accumulator == fp32_accumulator;
  if (c.is_finite() && !holds_any_c && random_.one_in(6)) {
    bits ^= random_.one_in(2) ? low_bit : noise & (low_bit - 1);
  }
  return bits;
}

}  // namespace mxtc
