// The clocked arrays against the reference: values, and cycles against array_cycles().
#include "systemc/array.h"

#include <gtest/gtest.h>

#include <bit>
#include <systemc>

#include "config/loader.h"
#include "numerics/dot.h"
#include "support/expect.h"
#include "support/random.h"

namespace mxtc::test {
namespace {

using MakeArray = decltype(&make_cycle_array);

// Columns [first, first + length) of a matrix, in the dense layout that a scratchpad gives them.
struct Columns {
  Columns(const MatrixView& whole, const Format& format, int64_t first, int64_t length)
      : view(whole) {
    const int64_t first_scale = format.scales_per_row(first);
    view.k = length;
    view.scales_per_row = format.scales_per_row(length);
    for (int64_t row = 0; row < whole.rows; ++row) {
      std::copy_n(whole.row_codes(row) + first, length, std::back_inserter(codes));
      std::copy_n(whole.row_scales(row) + first_scale, view.scales_per_row,
                  std::back_inserter(scales));
    }
    view.codes = codes.data();
    view.scales = scales.data();
  }

  MatrixView view;
  std::vector<uint8_t> codes;
  std::vector<uint8_t> scales;
};

// Runs random GEMMs, each cut in two along K: first at full speed, and then with stalls.
class ArrayBench : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(ArrayBench);
  ArrayBench(const sc_core::sc_module_name& name, MakeArray make, const Config& config,
             uint64_t seed)
      : sc_module(name), design_(config.design), random_(seed), array_(make(config, period_)) {
    rows_ = config.array.rows;
    columns_ = config.array.columns;
    SC_THREAD(run);
    set_stack_size(1 << 20);
  }

  bool finished = false;

 private:
  void run() {
    for (int round = 0; round < 4; ++round) check_gemm(true);
    array_->inject_stalls([this] { return random_.one_in(3); });
    for (int round = 0; round < 4; ++round) check_gemm(false);
    finished = true;
  }

  void check_gemm(bool timed) {
    const int64_t unit = std::max(design_.datapath.lanes, design_.a.block);
    const int64_t cut = unit * random_.between(1, 3);
    const int64_t k = cut + random_.between(1, 2 * static_cast<int>(unit));
    const Data data = random_data(random_);
    const auto a = random_operand(random_, design_.a, {random_.between(1, 5), k}, data);
    const auto b = random_operand(random_, design_.b, {random_.between(1, 11), k}, data);
    MatrixView rows = view_rows(a, 0, a.shape[0]);
    MatrixView columns = view_rows(b, 0, b.shape[0]);
    rows.factors = columns.factors = nullptr;
    const FloatTensor c = random_floats(random_, {rows.rows, columns.rows}, data);

    std::vector<DotState> states;
    for (const float value : c.values) states.push_back(start(design_, value));
    run_tile(rows, columns, 0, cut, states, timed);
    run_tile(rows, columns, cut, k - cut, states, timed);

    ReferenceDot reference(design_);
    for (int64_t at = 0; at < std::ssize(states); ++at) {
      const float want =
          reference.output(rows, at / columns.rows, columns, at % columns.rows, c.values[at]);
      ASSERT_EQ(std::bit_cast<uint32_t>(finish(design_, states[at])), std::bit_cast<uint32_t>(want))
          << describe(design_);
    }
  }

  void run_tile(const MatrixView& a, const MatrixView& b, int64_t first, int64_t length,
                std::span<DotState> states, bool timed) {
    const Columns a_part(a, design_.a, first, length);
    const Columns b_part(b, design_.b, first, length);
    const double began = sc_core::sc_time_stamp() / period_;
    array_->run({a_part.view, b_part.view, design_.steps(first), design_.steps(a.k), states});
    if (!timed) return;
    const int64_t blocks = ceil_div(a.rows, rows_) * ceil_div(b.rows, columns_);
    EXPECT_EQ(sc_core::sc_time_stamp() / period_ - began,
              array_cycles(derive_widths(design_), blocks, design_.steps(length)))
        << describe(design_);
  }

  const sc_core::sc_time period_{1001, sc_core::SC_PS};
  const Design design_;
  int rows_ = 0;
  int columns_ = 0;
  Random random_;
  std::unique_ptr<ClockedArray> array_;
};

void check_arrays(MakeArray make, const std::vector<Config>& configs) {
  std::vector<std::unique_ptr<ArrayBench>> benches;
  benches.reserve(configs.size());
  for (const Config& config : configs) {
    benches.push_back(std::make_unique<ArrayBench>(sc_core::sc_gen_unique_name("bench"), make,
                                                   config, benches.size()));
  }
  sc_core::sc_start();
  for (const auto& bench : benches) EXPECT_TRUE(bench->finished);
}

TEST(CycleArray, GivesTheReferenceBitsInTheStatedCycles) {
  Random random(1);
  std::vector<Config> configs(150);
  for (Config& config : configs) {
    config.design = random_design(random);
    config.array.rows = random.between(1, 3);
    config.array.columns = random.between(1, 3);
  }
  check_arrays(make_cycle_array, configs);
}

TEST(RtlArray, GivesTheReferenceBitsInTheStatedCycles) {
  // A loop of each length, with and without promotion.
  check_arrays(
      make_rtl_array,
      {load_config("mxfp4", {"datapath.lanes=4", "array.rows=2", "array.columns=3"}),
       load_config("hopper", {"datapath.lanes=2", "accumulator.promote_every=6", "array.rows=1",
                              "array.columns=1"}),
       load_config("nvfp4", {"datapath.lanes=2", "accumulator.kind=fixed", "accumulator.bits=40",
                             "accumulator.fraction_bits=12", "array.rows=2", "array.columns=1"})});
}

TEST(RtlArray, TwoOfOneDesignEndInTheOrderOfTheirMaking) {
  const Config config =
      load_config("mxfp4", {"datapath.lanes=4", "array.rows=2", "array.columns=3"});
  check_arrays(make_rtl_array, {config, config});
}

}  // namespace
}  // namespace mxtc::test
