#include "eda/gate_testbench.h"

#include "numerics/bits.h"
#include "numerics/dot.h"
#include "numerics/error.h"

namespace mxtc {
namespace {

// Each copy runs two passes back to back: another copy's to fill the pipeline, and then its own.
class Testbench {
 public:
  Testbench(const Netlist& netlist, std::optional<Grid> core, const Passes& passes)
      : netlist_(netlist),
        passes_(passes),
        is_core_(core),
        grid_(core.value_or(Grid{})),
        design_(passes.front().design()),
        widths_(derive_widths(design_)),
        gates_(netlist),
        reference_(design_),
        slicer_(design_) {}

  GateRun run() {
    start();
    const int pass_cycles = steps_per_pass * widths_.interleave;
    const char* valid = is_core_ ? "operands_valid_i" : "step_valid_i";
    const char* ready = is_core_ ? "operands_ready_o" : "step_ready_o";
    int taken = 0;
    for (int cycle = 0, blocks = 0; blocks < 2 * widths_.interleave; ++cycle) {
      if (cycle > 2 * pass_cycles + widths_.latency) {
        throw ToolError("the netlist did not take a step on every cycle");
      }
      const bool offering = taken < 2 * pass_cycles;
      gates_.set(valid, offering ? 1 : 0);
      if (offering) offer(taken / pass_cycles, taken % pass_cycles);
      gates_.settle();
      if (gates_.get("result_valid_o") != 0) check(blocks++);
      const bool takes = offering && gates_.get(ready) != 0;
      gates_.clock();
      if (takes && ++taken % pass_cycles == 0) run_.toggles = gates_.take_toggles();
    }
    for (double& toggles : run_.toggles) toggles /= pass_cycles;
    run_.toggles[netlist_.port("clk_i").nets.front()] = 2;
    return run_;
  }

 private:
  const Gemm& pass(int copy, int round) const {
    return passes_[(copy + 1 - round) % passes_.size()];
  }

  void tick() {
    gates_.settle();
    gates_.clock();
  }

  // Sums start from a state of all zero bits, which is the number zero.
  void start() {
    tick();
    for (const char* port : {"rst_ni", "state_valid_i", "result_ready_i"}) gates_.set(port, 1);
    if (!is_core_) return;
    gates_.set("blocks_i", 2 * static_cast<uint64_t>(widths_.interleave));
    gates_.set("steps_i", steps_per_pass);
    gates_.set("finishes_i", 1);
    gates_.set("command_valid_i", 1);
    tick();
    gates_.set("command_valid_i", 0);
  }

  void set_codes(std::string_view name, int copy, int unit, const uint8_t* codes, int count,
                 int bits) {
    const Port& port = netlist_.port(name);
    for (int i = 0; i < count; ++i) {
      const uint32_t code = codes[i];
      gates_.set(port, copy, (unit * count + i) * bits, bits, {&code, 1});
    }
  }

  void offer(int round, int cycle) {
    const int step = cycle / widths_.interleave;
    const int turn = cycle % widths_.interleave;
    if (!is_core_) {
      gates_.set("first_i", step == 0 ? 1 : 0);
      gates_.set("last_i", step == steps_per_pass - 1 ? 1 : 0);
      gates_.set("promote_i", design_.promotes_after(step, steps_per_pass) ? 1 : 0);
    }
    const int lanes = design_.datapath.lanes;
    const int blocks = design_.a.has_scales() ? design_.blocks_per_step() : 0;
    for (int copy = 0; copy < GateSimulator::copies; ++copy) {
      const Gemm& gemm = pass(copy, round);
      for (int row = 0; row < grid_.rows; ++row) {
        const StepSlicer::Slice a = slicer_.slice(gemm.a(0), row, step);
        set_codes("a_i", copy, row, a.codes, lanes, design_.a.element.bits());
        set_codes("a_scales_i", copy, row, a.scales, blocks, 8);
      }
      for (int column = 0; column < grid_.columns; ++column) {
        const StepSlicer::Slice b = slicer_.slice(gemm.b(0), turn * grid_.columns + column, step);
        set_codes("b_i", copy, column, b.codes, lanes, design_.b.element.bits());
        set_codes("b_scales_i", copy, column, b.scales, blocks, 8);
      }
    }
  }

  void check(int block) {
    const Port& port = netlist_.port("result_o");
    const int bits = widths_.state_bits;
    std::vector<uint32_t> expected(words_for(bits));
    const ReferenceDot::Observer keep_last = [&](const StepView& view) {
      if (view.index == steps_per_pass - 1) pack_state(design_, widths_, view.after, expected);
    };
    for (int copy = 0; copy < GateSimulator::copies; ++copy) {
      const Gemm& gemm = pass(copy, block / widths_.interleave);
      for (int unit = 0; unit < grid_.units(); ++unit) {
        const int column = block % widths_.interleave * grid_.columns + unit % grid_.columns;
        reference_.output(gemm.a(0), unit / grid_.columns, gemm.b(0), column, 0, keep_last);
        ++run_.results;
        if (gates_.get(port, copy, unit * bits, bits) != expected) ++run_.mismatches;
      }
    }
  }

  const Netlist& netlist_;
  const Passes& passes_;
  const bool is_core_;
  const Grid grid_;
  const Design& design_;
  const Widths widths_;
  GateSimulator gates_;
  ReferenceDot reference_;
  StepSlicer slicer_;
  GateRun run_;
};

}  // namespace

GateRun run_gates(const Netlist& netlist, std::optional<Grid> core, const Passes& passes) {
  return Testbench(netlist, core, passes).run();
}

}  // namespace mxtc
