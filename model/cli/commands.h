// The subcommands, in the order that --help lists them.
#pragma once

#include <array>
#include <memory>

#include "cli/command.h"

namespace mxtc::cli {

std::unique_ptr<Command> make_gemm_command();
std::unique_ptr<Command> make_quantize_command();
std::unique_ptr<Command> make_dequantize_command();
std::unique_ptr<Command> make_inspect_command();
std::unique_ptr<Command> make_rtl_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_sweep_command();
std::unique_ptr<Command> make_cosim_command();
std::unique_ptr<Command> make_cost_command();
std::unique_ptr<Command> make_synth_command();
std::unique_ptr<Command> make_refit_command();
std::unique_ptr<Command> make_config_command();
std::unique_ptr<Command> make_explain_command();
std::unique_ptr<Command> make_vectors_command();
std::unique_ptr<Command> make_check_command();

struct CommandEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)();
};

inline constexpr auto commands = std::to_array<CommandEntry>({
    {"run", "Simulate a trace: values, errors, cycles, traffic and energy", make_run_command},
    {"sweep", "Run traces on many designs, and recommend one", make_sweep_command},
    {"gemm", "Compute one GEMM, bit for bit as the core does", make_gemm_command},
    {"quantize", "Quantize a tensor to the format of operands.a", make_quantize_command},
    {"dequantize", "Write any readable tensor as float32", make_dequantize_command},
    {"inspect", "List a file's tensors, with their shapes and formats", make_inspect_command},
    {"rtl", "Export the configuration's SystemVerilog", make_rtl_command},
    {"cosim", "Compare the SystemC model with the RTL, cycle by cycle", make_cosim_command},
    {"cost", "Estimate area, delay and energy, at once", make_cost_command},
    {"synth", "Measure them with Yosys, OpenSTA and gate-level simulation", make_synth_command},
    {"refit", "Fit the estimates to a cell library, or check them", make_refit_command},
    {"config", "Print the resolved configuration and its derived widths", make_config_command},
    {"explain", "Show one output of a GEMM, step by step and stage by stage", make_explain_command},
    {"vectors", "Write test vectors for your own dot unit", make_vectors_command},
    {"check", "Judge the answers in a file of test vectors", make_check_command},
});

}  // namespace mxtc::cli
