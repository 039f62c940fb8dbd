// The reference arithmetic. GMP's rationals are the oracle: they share no code with Exact.
#include <fmt/core.h>
#include <gmpxx.h>
#include <gtest/gtest.h>

#include <cmath>

#include "config/loader.h"
#include "numerics/bits.h"
#include "numerics/dot.h"
#include "numerics/events.h"
#include "numerics/quantize.h"
#include "support/expect.h"
#include "support/random.h"
#include "verify/settings.h"
#include "verify/stimulus.h"

namespace mxtc {

void PrintTo(const Exact& value, std::ostream* out) { *out << value.to_hex(); }
void PrintTo(const Number& number, std::ostream* out) {
  *out << number.value.to_hex() << ", special " << static_cast<int>(number.special);
}

}  // namespace mxtc

namespace mxtc::test {
namespace {

using enum Rounding;
constexpr std::array all_modes{nearest_even, nearest_away, toward_zero,
                               down,         to_odd,       nearest_toward_zero};

mpq_class power_of_two(int exponent) {
  const mpq_class power(mpz_class(1) << std::abs(exponent));
  return exponent >= 0 ? power : 1 / power;
}

mpq_class rational(const Exact& value) {
  const std::string text = value.to_hex();
  const size_t p = text.find('p');
  const size_t first = text.find('x') + 1;
  std::string digits = text.substr(first, p - first);
  std::erase(digits, '.');
  const int exponent = std::stoi(text.substr(p + 1)) - 4 * static_cast<int>(digits.size() - 1);
  return mpz_class(digits, 16) * power_of_two(exponent) * (text[0] == '-' ? -1 : 1);
}

mpq_class round_rational(const mpq_class& value, int exponent, Rounding mode) {
  const mpq_class units = value / power_of_two(exponent);
  mpz_class below;
  mpz_fdiv_q(below.get_mpz_t(), units.get_num_mpz_t(), units.get_den_mpz_t());
  if (units == below) return value;
  const int past_half = cmp(2 * (units - below), 1);
  const bool odd = mpz_odd_p(below.get_mpz_t());
  bool up = false;
  if (mode == toward_zero) up = value < 0;
  if (mode == to_odd) up = !odd;
  if (mode == nearest_even) up = past_half > 0 || (past_half == 0 && odd);
  if (mode == nearest_away) up = past_half > 0 || (past_half == 0 && value > 0);
  if (mode == nearest_toward_zero) up = past_half > 0 || (past_half == 0 && value < 0);
  return (below + (up ? 1 : 0)) * power_of_two(exponent);
}

int rational_log2(const mpq_class& value) {
  // The denominator is a power of two.
  return static_cast<int>(mpz_sizeinbase(value.get_num_mpz_t(), 2) -
                          mpz_sizeinbase(value.get_den_mpz_t(), 2));
}

struct Pair {
  Exact exact;
  mpq_class oracle;
};

// Lengths gather where Exact changes its form: at one word, and at the end of its inline room.
Pair random_pair(Random& random) {
  const int bits = random.pick({2, 24, 63, 64, 65, 125, 126, 127, 128, random.between(1, 300)});
  std::vector<uint32_t> words(words_for(bits));
  mpz_class whole;
  const int pattern = random.between(0, 4);
  const int run = random.between(0, bits);
  for (int i = 0; i < bits; ++i) {
    const bool set = pattern == 0   ? i == bits - 1
                     : pattern == 1 ? i < run
                     : pattern == 2 ? i >= run
                                    : random.one_in(2);
    if (!set) continue;
    set_field(words, i, 1, 1);
    whole += mpz_class(i == bits - 1 ? -1 : 1) << i;
  }
  const int exponent = random.pick({0, random.between(-70, 70), random.between(-300, 300)});
  return {Exact::from_words(words, bits, exponent), whole * power_of_two(exponent)};
}

TEST(Exact, AgreesWithRationals) {
  Random random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const Pair x = random_pair(random);
    const Pair y = random_pair(random);
    SCOPED_TRACE(x.exact.to_hex() + " " + y.exact.to_hex());
    ASSERT_EQ(rational(x.exact), x.oracle);
    ASSERT_EQ(rational(x.exact + y.exact), x.oracle + y.oracle);
    ASSERT_EQ(rational(x.exact - y.exact - x.exact), -y.oracle);
    ASSERT_EQ(rational(x.exact * y.exact + y.exact), x.oracle * y.oracle + y.oracle);
    ASSERT_EQ(x.exact < y.exact, x.oracle < y.oracle);
    if (x.oracle == 0) continue;
    const int top = rational_log2(x.oracle);
    ASSERT_EQ(x.exact.floor_log2(), top);
    const mpq_class odd = x.oracle / power_of_two(x.exact.last_bit());
    ASSERT_TRUE(odd.get_den() == 1 && mpz_odd_p(odd.get_num_mpz_t()));
    ASSERT_EQ(mpq_class(x.exact.to_double()), round_rational(x.oracle, top - 52, nearest_even));
    for (const Rounding mode : all_modes) {
      const int exponent = random.pick({x.exact.last_bit() + 1, top + random.between(-140, 140)});
      const mpq_class rounded = round_rational(x.oracle, exponent, mode);
      ASSERT_EQ(rational(x.exact.rounded(exponent, mode)), rounded) << to_string(mode) << exponent;
      if (top - exponent > 60) continue;
      ASSERT_EQ(x.exact.count_of(exponent, mode) * power_of_two(exponent), rounded);
    }
    const Exact quotient = y.exact.divided_by(x.exact);
    const int last = quotient.floor_log2() - 24;
    ASSERT_EQ(rational(quotient.rounded(last, nearest_even)),
              round_rational(y.oracle / x.oracle, last, nearest_even));
  }
}

TEST(Exact, RoundsQuartersInEachMode) {
  constexpr std::array quarters{-10, -7, -6, -5, 4, 5, 6, 7, 10};
  const std::array<std::array<int, quarters.size()>, all_modes.size()> wholes{{
      {-2, -2, -2, -1, 1, 1, 2, 2, 2},
      {-3, -2, -2, -1, 1, 1, 2, 2, 3},
      {-2, -1, -1, -1, 1, 1, 1, 1, 2},
      {-3, -2, -2, -2, 1, 1, 1, 1, 2},
      {-3, -1, -1, -1, 1, 1, 1, 1, 3},
      {-2, -2, -1, -1, 1, 1, 1, 2, 2},
  }};
  for (size_t mode = 0; mode < all_modes.size(); ++mode) {
    for (size_t i = 0; i < quarters.size(); ++i) {
      EXPECT_EQ(Exact(quarters[i], -2).rounded(0, all_modes[mode]), Exact(wholes[mode][i], 0))
          << quarters[i] << " " << to_string(all_modes[mode]);
    }
  }
}

TEST(Formats, EveryCodeSurvivesDecodeAndEncode) {
  for (const ElementType type : element_types()) {
    const int sign = 1 << (type.bits() - 1);
    for (int code = 0; code < 2 * sign; ++code) {
      SCOPED_TRACE(to_string(type) + " " + std::to_string(code));
      const int field = (code % sign) >> type.fraction_bits;
      const int fraction = code % (1 << type.fraction_bits);
      const float value = element_value(type, code);
      if (type == e5m2 ? field == 31 : type == e4m3 && code % sign == 0x7F) {
        EXPECT_EQ(std::isinf(value), type == e5m2 && fraction == 0);
        EXPECT_FALSE(std::isfinite(value));
        continue;
      }
      if (type.is_integer()) {
        EXPECT_EQ(value, std::ldexp(code < sign ? code : code - 2 * sign, 2 - type.bits()));
      } else {
        const int bias = (1 << (type.exponent_bits - 1)) - 1;
        const double size =
            std::ldexp((field > 0 ? 1 : 0) + std::ldexp(fraction, -type.fraction_bits),
                       std::max(field, 1) - bias);
        EXPECT_EQ(value, code < sign ? size : -size);
      }
      const bool never_produced = type.is_integer() && code == sign;
      EXPECT_EQ(quantize_element(type, {}, value, Exact(1, 0)), never_produced ? code + 1 : code);
    }
  }
}

TEST(Formats, SixteenBitFloatsSurviveDecodeAndEncode) {
  for (const FloatLayout layout : {bf16, fp16}) {
    for (uint32_t bits = 0; bits < 1 << 16; ++bits) {
      const Number number = decode_float(bits, layout);
      const uint32_t canonical = number.special == Special::nan ? 0x7FFF
                                 : bits == 0x8000               ? 0
                                                                : bits;
      ASSERT_EQ(encode_float(number, layout), canonical);
    }
  }
  EXPECT_EQ(decode_float(0x7BFF, fp16), Number(65504.0F));
  EXPECT_EQ(decode_float(0x8001, fp16), Number(-0x1p-24F));
}

// Stages 2 to 4 of a finite step, straight from their definition.
mpq_class rational_sum(const Design& design, const TestStep& step) {
  const Datapath& datapath = design.datapath;
  const CodeTable& a = code_table(design.a.element);
  const CodeTable& b = code_table(design.b.element);
  const CodeTable& scales = code_table(design.a.scale);
  const auto value = [](const CodeTable& table, uint8_t code) -> mpq_class {
    return table[code].significand * power_of_two(table[code].exponent - table.fraction_bits);
  };
  std::vector<mpq_class> terms;
  int top = datapath.align_floor.value_or(-1000);
  for (int first = 0; first < datapath.lanes; first += datapath.group) {
    const uint8_t a_scale = step.a_scales[first / design.lanes_per_block()];
    const uint8_t b_scale = step.b_scales[first / design.lanes_per_block()];
    int exponent = scales[a_scale].exponent + scales[b_scale].exponent;
    if (datapath.group == 1) exponent += a[step.a[first]].exponent + b[step.b[first]].exponent;
    terms.emplace_back();
    for (int lane = first; lane < first + datapath.group; ++lane) {
      const mpq_class product = value(a, step.a[lane]) * value(b, step.b[lane]) *
                                value(scales, a_scale) * value(scales, b_scale);
      terms.back() += product;
      if (product != 0) top = std::max(top, exponent);
    }
  }
  mpq_class sum = rational(step.state.accumulator.value);
  if (design.aligns_accumulator() && sum != 0) {
    top = std::max({top, rational_log2(sum), design.accumulator.layout().min_exponent()});
    terms.push_back(std::exchange(sum, 0));
  }
  for (const mpq_class& term : terms) {
    sum += datapath.align_bits
               ? round_rational(term, top - *datapath.align_bits, datapath.align_rounding)
               : term;
  }
  return sum;
}

TEST(Stages, AgreeWithRationalsAndStatesSurviveTheirRawBits) {
  for (int seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Design design = random_design(random);
    SCOPED_TRACE(describe(design));
    const Widths widths = derive_widths(design);
    std::vector<uint32_t> words(words_for(widths.state_bits), ~0U);
    Stimulus stimulus(design, seed);
    for (int i = 0; i < 100; ++i) {
      const TestStep& step = stimulus.next();
      pack_state(design, widths, stimulus.after(), words);
      ASSERT_EQ(unpack_state(design, widths, words), stimulus.after()) << to_text(design, step);
      if (!stimulus.stages().sum.is_finite()) continue;
      ASSERT_EQ(rational(stimulus.stages().sum.value), rational_sum(design, step))
          << to_text(design, step);
    }
  }
}

Design design_of(const std::string& preset, const std::string& settings = "") {
  return load_config(preset, split_settings(settings)).design;
}

TEST(State, TheExactAccumulatorHoldsItsExtremes) {
  for (const char* format :
       {"mxfp4", "mxint8", "nvfp4", "fp8_e5m2", "{element: e6m1, block: 8, scale: e8m0}"}) {
    for (const int promote_every : {0, 32, 96}) {
      const Design design = design_of(
          "mxfp4",
          fmt::format("operands.format={}; accumulator.kind=exact; accumulator.promote_every={}",
                      format, promote_every));
      SCOPED_TRACE(describe(design));
      const Reach reach(design);
      const Exact scale = code_table(design.a.scale).top();
      const Exact most = reach.largest_product * scale * scale *
                             Exact(design.promotes() ? promote_every : max_k, 0) +
                         (design.promotes() ? Exact() : fp32.largest());
      const Exact least(
          1, design.promotes() ? reach.term_bits.low : std::min(reach.term_bits.low, -149));
      const Widths widths = derive_widths(design);
      std::vector<uint32_t> words(words_for(widths.state_bits));
      for (const Exact& value : {most, -most, least, -least, most - least}) {
        pack_state(design, widths, {value, {}}, words);
        EXPECT_EQ(unpack_state(design, widths, words).accumulator.value, value);
      }
    }
  }
}

struct Outcome {
  uint32_t state;
  StepEvents events;
};

Outcome run(const Design& design, const std::string& text) {
  const Stages stages(design);
  const TestStep step = parse_test_step(design, text);
  Step values(design);
  const Widths widths = derive_widths(design);
  std::vector<uint32_t> words(words_for(widths.state_bits));
  pack_state(design, widths, run_step(stages, step, values), words);
  return {words[0], find_events(stages, step.state.accumulator, values)};
}

TEST(Stages, FollowEachRuleInItsCorner) {
  struct Case {
    const char* rule;
    const char* preset;
    std::string settings;
    const char* step;
    uint32_t state;
  };
  // Codes of 1 are 2 in E2M1, 38 in E4M3 and 3c in E5M2.
  const std::string fixed =
      "accumulator.kind=fixed; accumulator.bits=8; accumulator.fraction_bits=0;";
  const std::string half = "accumulator.exponent_bits=5; accumulator.mantissa_bits=10;";
  const std::string nv_e5m2 = "operands.format={element: e5m2, block: 32, scale: e4m3}";
  const std::string in_fp32 = "accumulator.mantissa_bits=23;";
  const std::string pairs = "datapath.lanes=64; datapath.group=2; datapath.align_bits=4";
  const std::vector<Case> cases{
      {"a NaN scale wins over zeros", "mxfp4", "", "s0=ff:7f", 0x7fffffff},
      {"a NaN loses its payload", "mxfp4", "", "state=ff800001", 0x7fffffff},
      {"infinity times zero", "fp8_e5m2", "", "0=7c:80", 0x7fffffff},
      {"infinity under a zero scale", "mxfp4", nv_e5m2, "s0=0:38,0=7c:3c", 0x7fffffff},
      {"opposite infinities", "fp8_e5m2", "", "0=7c:3c,9=7c:bc", 0x7fffffff},
      {"infinity against the accumulator", "fp8_e5m2", "", "state=7f800000,0=fc:3c", 0x7fffffff},
      {"one infinity is the result", "fp8_e5m2", "accumulator.overflow=saturate", "0=fc:1",
       0xff800000},
      {"a fixed accumulator makes it NaN", "fp8_e5m2", fixed, "0=7c:3c", 0x100},
      {"and stays NaN", "mxfp4", fixed, "state=100,0=2:2", 0x100},
      {"scale code 0 is not zero", "mxfp4", "", "s0=0:7f,0=2:2", 0x00400000},
      {"an E4M3 scale has no sign", "nvfp4", "", "s0=b8:38,0=2:2", 0x3f800000},
      {"an integer reaches -2", "mxint8", "", "0=80:80", 0x40800000},
      {"cancelling gives +0", "mxfp4", "accumulator.rounding=down", "state=bf800000,0=2:2", 0},
      {"a zero product sets no exponent", "hopper", in_fp32, "0=0:7e,1=1:1", 0x36800000},
      {"a subnormal is not normalised", "hopper", in_fp32 + "datapath.align_bits=2", "0=1:38", 0},
      {"a group that cancels sets one", "mxfp4", pairs, "s0=84:7f,0=2:2,1=2:a,32=2:2", 0},
      {"a group of zeros does not", "mxfp4", pairs, "s0=84:7f,0=2:0,32=2:2", 0x3f800000},
      {"terms are cut one by one", "hopper", in_fp32, "0=38:38,1=8:4,2=8:2,3=8:2", 0x3f800400},
      {"toward zero drops a small negative", "hopper", in_fp32, "0=38:38,1=81:1", 0x3f800000},
      {"down keeps a bit of it", "hopper", in_fp32 + "datapath.align_rounding=down",
       "0=38:38,1=81:1", 0x3f7ff800},
      {"the floor cuts", "hopper", in_fp32 + "datapath.align_floor=13", "0=3c:38", 0x3f800000},
      {"the accumulator is cut", "blackwell", "", "state=3f800001,0=78:38,1=f8:38", 0x3f800000},
      {"or left whole", "blackwell", "datapath.align_accumulator=false",
       "state=3f800001,0=78:38,1=f8:38", 0x3f800001},
      {"a tie goes to even", "mxfp4", "", "state=4b800001,0=2:2", 0x4b800002},
      {"a far sticky bit breaks it", "mxfp4", "datapath.lanes=64",
       "state=4b800000,0=2:2,s1=0:0,32=1:1", 0x4b800001},
      {"rounding overflows", "mxfp4", half, "state=7bff,0=6:6", 0x7c00},
      {"toward zero overflows too", "mxfp4", half + "accumulator.rounding=toward_zero",
       "state=7bff,s0=80:7f,0=6:6", 0x7c00},
      {"but not below the next value", "mxfp4", half + "accumulator.rounding=toward_zero",
       "state=7bff,0=6:6", 0x7bff},
      {"saturation", "mxfp4", half + "accumulator.overflow=saturate", "s0=fe:fe,0=2:a", 0xfbff},
      {"a subnormal is flushed", "mxfp4", half + "accumulator.subnormals=false", "s0=70:7f,0=2:a",
       0},
      {"unless it rounds to a normal", "mxfp4", half + "accumulator.subnormals=false",
       "state=400,s0=66:7f,0=2:a", 0x400},
      {"fixed reaches its negative end", "mxfp4", fixed, "state=81,0=2:a", 0x80},
      {"and saturates there", "mxfp4", fixed, "state=80,0=2:a", 0x80},
      {"it rounds before it wraps", "mxfp4", fixed + "accumulator.overflow=wrap", "state=7f,0=2:1",
       0x80},
      {"it wraps from afar", "mxfp4", fixed + "accumulator.overflow=wrap", "state=5,s0=fe:fe,0=7:7",
       0x5},
  };
  for (const Case& each : cases) {
    EXPECT_EQ(run(design_of(each.preset, each.settings), each.step).state, each.state) << each.rule;
  }
}

TEST(Events, AreFoundWhereTheyHappen) {
  const Design hopper = design_of("hopper", "accumulator.mantissa_bits=23");
  const StepEvents lost = run(hopper, "state=49800000,0=38:38,1=38:40").events;
  EXPECT_EQ(lost.lost_terms, 2);
  EXPECT_EQ(lost.zero_products, 30);
  EXPECT_TRUE(lost.swamped);
  EXPECT_FALSE(lost.overflow || lost.underflow);
  EXPECT_FALSE(run(hopper, "state=49800000,0=38:38,1=38:b8").events.swamped);
  EXPECT_EQ(run(hopper, "state=30800000,0=38:38").events.lost_terms, 1);
  EXPECT_TRUE(run({}, "s0=fe:fe,0=2:2").events.overflow);
  EXPECT_TRUE(run({}, "s0=0:0,0=2:2").events.underflow);
  EXPECT_FALSE(run({}, "s0=0:7f,0=2:2").events.underflow) << "an exact subnormal";
}

TEST(Dot, StartsPromotesAndFinishes) {
  const auto dot = [](const std::string& settings, int64_t k, float c, float a_factor = 1) {
    const std::vector<uint8_t> ones(k, 0x38);
    const MatrixView a{ones.data(), nullptr, &a_factor, 1, k};
    const MatrixView b{ones.data(), nullptr, nullptr, 1, k};
    return ReferenceDot(design_of("fp8_e4m3", "datapath.lanes=2;" + settings))
        .output(a, 0, b, 0, c);
  };
  const std::string narrow = "accumulator.mantissa_bits=2; accumulator.rounding=toward_zero;";
  EXPECT_EQ(dot("", 3, 0.5F), 3.5F) << "missing lanes are zero";
  EXPECT_EQ(dot(narrow, 0, 1.9F), 1.75F) << "c is stored";
  EXPECT_EQ(dot(narrow, 40, 0), 16) << "the accumulator is swamped";
  EXPECT_EQ(dot(narrow + "accumulator.promote_every=6", 40, 0.25F), 40.25F);
  EXPECT_EQ(dot(narrow, 2, 1.875F, 3), 7.875F) << "c waits for a tensor factor";
  EXPECT_EQ(dot("output.format=bf16", 257, 0), 256);
  EXPECT_EQ(dot("output.format=bf16; output.rounding=to_odd", 257, 0), 258);
  EXPECT_EQ(dot("output.format=fp16; output.rounding=toward_zero", 2, 65534), INFINITY);
  EXPECT_FALSE(std::signbit(dot("output.format=fp16", 0, -1e-30F)));
  EXPECT_EQ(factor_product(0x1.000002p-100F, 0x1.8p-100F), 0x1.800004p-200);
}

}  // namespace
}  // namespace mxtc::test
