#include "analysis/cost_survey.h"

#include "config/loader.h"
#include "numerics/widths.h"
#include "verify/random.h"

namespace mxtc {
namespace {

// The usual presets, and the wide structures that the limits on effort keep out of the random ones.
constexpr auto anchors = std::to_array<const char*>({
    "base: mxfp4",
    "base: nvfp4",
    "base: blackwell",
    "{base: hopper_promoted, datapath: {lanes: 4}}",
    "{base: nvfp4, datapath: {lanes: 4}, accumulator: {kind: exact, promote_every: 16}}",
    "{datapath: {lanes: 4}, accumulator: {kind: exact}}",
    "{operands: {format: {block: 8}}, datapath: {lanes: 16}}",
    "{operands: {format: {block: 8}}, datapath: {lanes: 16}, "
    "accumulator: {kind: fixed, bits: 32, fraction_bits: 16}}",
});

template <class T>
const T& any_of(Random& random, std::span<const T> choices) {
  return choices[random.between(0, static_cast<int>(choices.size()) - 1)];
}

void choose_formats(Random& random, Design& design) {
  design.a = any_of(random, named_formats()).format;
  if (random.one_in(4)) {
    design.a = {any_of(random, element_types()), random.pick({8, 16, 32}),
                random.pick({ScaleType::e8m0, ScaleType::e8m0, ScaleType::e4m3})};
  }
  design.b = design.a;
  if (design.a.has_scales() && random.one_in(5)) design.b.element = any_of(random, element_types());
}

void choose_alignment(Random& random, Design& design) {
  Datapath& datapath = design.datapath;
  datapath.group = design.lanes_per_block();
  if (random.one_in(2)) return;
  datapath.group = random.one_in(2) ? 1 : 1 << random.between(0, ceil_log2(datapath.group));
  datapath.align_bits = random.between(4, 36);
  if (random.one_in(3)) datapath.align_rounding = Rounding::down;
  if (random.one_in(3)) datapath.align_floor = random.between(-140, -20);
  datapath.align_accumulator = !random.one_in(3);
}

Accumulator random_accumulator(Random& random, int lanes) {
  using enum AccumulatorKind;
  Accumulator accumulator;
  accumulator.kind = random.pick({floating, floating, floating, floating, fixed, fixed, exact});
  if (accumulator.kind != exact) accumulator.rounding = static_cast<Rounding>(random.between(0, 4));
  if (accumulator.kind == floating) {
    accumulator.exponent_bits = random.one_in(2) ? 8 : random.between(4, 8);
    accumulator.mantissa_bits = random.one_in(4) ? 23 : random.between(3, 23);
    accumulator.subnormals = !random.one_in(4);
    if (random.one_in(4)) accumulator.overflow = Overflow::saturate;
  } else if (accumulator.kind == fixed) {
    accumulator.bits = random.between(12, 64);
    accumulator.fraction_bits = random.between(0, accumulator.bits - 8);
    accumulator.overflow = random.pick({Overflow::saturate, Overflow::wrap});
  }
  if (random.one_in(5)) accumulator.promote_every = lanes * random.pick({1, 4, 8});
  return accumulator;
}

// The bits that the datapath carries, to which synthesis time is roughly proportional.
int effort(const Design& design) {
  const Widths widths = derive_widths(design);
  const int product_bits = widths.product_terms ? 0 : widths.term_bits;
  const int adders = design.accumulator.kind == AccumulatorKind::floating ? 8 : 3;
  return design.datapath.lanes * (product_bits + widths.product_significand_bits) +
         widths.terms * widths.aligned_bits + adders * widths.tree_bits +
         (design.promotes() ? 12 : 3) * widths.state_bits;
}

Config random_config(Random& random, std::initializer_list<int> lanes, int most_effort) {
  Config config;
  Design& design = config.design;
  do {
    design = {};
    choose_formats(random, design);
    design.datapath.lanes = random.pick(lanes);
    choose_alignment(random, design);
    design.accumulator = random_accumulator(random, design.datapath.lanes);
  } while (effort(design) > most_effort);
  return config;
}

SurveyDesign core_of(Config config, Grid grid) {
  config.array.rows = grid.rows;
  config.array.columns = grid.columns;
  return {config, true};
}

}  // namespace

std::vector<SurveyDesign> fitting_designs(int count) {
  std::vector<SurveyDesign> designs;
  designs.reserve(std::size(anchors) + count);
  for (const char* yaml : anchors) designs.push_back({parse_config(yaml)});
  const std::vector<std::string> small = {"datapath.lanes=4", "accumulator.mantissa_bits=7"};
  designs.push_back(core_of(load_config("mxfp4", small), {1, 1}));
  designs.push_back(core_of(load_config("ada", small), {2, 1}));
  designs.push_back(core_of(load_config("mxint8", small), {2, 2}));
  Random random(0);
  for (int i = 0; i < count; ++i) {
    designs.push_back({i % 8 == 7 ? random_config(random, {8, 16, 32, 64}, 3000)
                                  : random_config(random, {1, 2, 4, 4, 8, 8, 16, 32}, 900)});
  }
  return designs;
}

std::vector<SurveyDesign> checking_designs(int count, uint64_t seed, bool large) {
  std::vector<SurveyDesign> designs;
  Random random(~seed);
  for (int i = 0; i < count; ++i) {
    designs.push_back({random_config(random, {2, 4, 8, 16, 16, 32, 32, 64}, large ? 6000 : 900)});
    if (i % 10 == 9) {
      const Grid grid = random.pick<Grid>({{1, 2}, {2, 2}, {2, 3}, {3, 1}});
      designs.push_back(core_of(random_config(random, {2, 4, 8, 16}, large ? 900 : 260), grid));
    }
  }
  return designs;
}

}  // namespace mxtc
