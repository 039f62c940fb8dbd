// mxtc gemm
#include <chrono>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/config_json.h"
#include "cli/operands.h"
#include "kernels/gemm.h"
#include "tensors/write.h"

namespace mxtc::cli {
namespace {

FloatTensor compute(const std::string& engine, const Gemm& gemm) {
  return engine == "reference" ? reference_gemm(gemm) : fast_gemm(gemm);
}

class GemmCommand : public Command {
  void declare(Arguments& arguments) override {
    operands_.declare(arguments);
    arguments.required("-o,--output", output_, "The .npy file for D = A * B^T + C, in float32");
    arguments.choice("--engine", engine_, {"fast", "reference"}, "Each gives the same bits");
    arguments.example("mxtc gemm x.npy w.npy --c bias.npy -o d.npy");
    arguments.example("mxtc gemm x.npy w.npy --b-layout kn --config hopper -o d.npy");
    arguments.example(
        "mxtc gemm x.npy 'gpt-oss-20b:model.layers.0.mlp.experts.down_proj[3]' -o d.npy");
  }

  ExitStatus run(const Common& common) override {
    const Config config = common.config();
    common.check_outputs({output_}, operands_.open());
    require_extension(output_, ".npy");
    const Gemm gemm = operands_.load(config);
    const auto start = std::chrono::steady_clock::now();
    const FloatTensor d = compute(engine_, gemm);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    write_npy(output_, d);
    common.report("", {{"config", to_json(config)},
                       {"engine", engine_},
                       {"shape", d.shape},
                       {"batches", gemm.batches()},
                       {"m", gemm.m()},
                       {"n", gemm.n()},
                       {"k", gemm.k()},
                       {"macs", std::ssize(d.values) * gemm.k()},
                       {"nonfinite_inputs", operands_.nonfinite_inputs()},
                       {"engine_seconds", elapsed.count()}});
    return success;
  }

  GemmOperands operands_;
  std::string output_;
  std::string engine_ = "fast";
};

}  // namespace

std::unique_ptr<Command> make_gemm_command() { return std::make_unique<GemmCommand>(); }

}  // namespace mxtc::cli
