// Times the fast GEMM against OpenBLAS's SGEMM, and the quantizer. See docs/performance.md.
#include <cblas.h>
#include <fmt/format.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <regex>

#include "config/loader.h"
#include "kernels/gemm.h"
#include "kernels/quantize.h"
#include "kernels/simd.h"
#include "workload/generator.h"

namespace mxtc {
namespace {

struct Options {
  std::string only = ".";
  int size = 2048;
  int repeats = 5;
};

struct Size {
  int64_t batches, m, n, k;

  double products() const { return static_cast<double>(batches * m * n * k); }
};

struct Case {
  std::string name;
  std::string yaml;
  double target;  // times SGEMM, on a CPU with VNNI; 0 for none
};

const std::vector<Case> designs{
    {"mxfp4", "base: mxfp4", 2.5},
    {"mxfp6_e2m3", "base: mxfp6_e2m3", 2},
    {"mxint8", "base: mxint8", 2},
    {"mxfp4 x e2m3", "operands: {b: mxfp6_e2m3}", 2},
    {"mxfp4 x int8", "operands: {b: mxint8}", 2},
    {"e2m3 x int8", "operands: {a: mxfp6_e2m3, b: mxint8}", 2},
    {"mxfp4, promote 128", "accumulator: {promote_every: 128}", 2.5},
    {"mxfp4, bf16 out", "output: {format: bf16}", 2.5},
    {"mxfp4, fp32 toward zero", "accumulator: {rounding: toward_zero}", 1.2},
    {"mxfp4, e8m7", "accumulator: {mantissa_bits: 7}", 1.2},
    {"mxfp4, e5m10", "accumulator: {exponent_bits: 5, mantissa_bits: 10}", 1.2},
    {"mxfp4, e6m9 away",
     "accumulator: {exponent_bits: 6, mantissa_bits: 9, rounding: nearest_away}", 1.2},
    {"mxfp4, e4m3 odd flush saturate",
     "accumulator: {exponent_bits: 4, mantissa_bits: 3, rounding: to_odd, subnormals: false, "
     "overflow: saturate}",
     1.2},
    {"mxfp4, e8m2 down", "accumulator: {mantissa_bits: 2, rounding: down}", 1.2},
    {"mxfp4, fixed 24", "accumulator: {kind: fixed, bits: 24, fraction_bits: 8}", 1.2},
    {"mxfp4, fixed 16 wrap",
     "accumulator: {kind: fixed, bits: 16, fraction_bits: 8, overflow: wrap}", 1.2},
    {"e2m3, e5m10", "{base: mxfp6_e2m3, accumulator: {exponent_bits: 5, mantissa_bits: 10}}", 1},
    {"mxint8, e8m7", "{base: mxint8, accumulator: {mantissa_bits: 7}}", 1},
    {"mxint8, e5m10", "{base: mxint8, accumulator: {exponent_bits: 5, mantissa_bits: 10}}", 1},
    {"mxint8, fixed 32", "{base: mxint8, accumulator: {kind: fixed, bits: 32, fraction_bits: 16}}",
     1},
    {"nvfp4, 16 lanes", "{base: nvfp4, datapath: {lanes: 16}}", 1},
    {"nvfp4", "base: nvfp4", 1},
    {"mxfp6_e3m2", "base: mxfp6_e3m2", 1},
    {"blackwell_fp4", "base: blackwell_fp4", 0.35},
    {"blackwell_fp4, nvfp4", "{base: blackwell_fp4, operands: {format: nvfp4}}", 0.35},
    {"mxfp8_e4m3", "base: mxfp8_e4m3", 0.35},
    {"mxfp8_e5m2", "base: mxfp8_e5m2", 0.15},
    {"hopper", "base: hopper", 0.15},
    {"hopper_promoted", "base: hopper_promoted", 0.15},
    {"ada", "base: ada", 0.15},
    {"blackwell", "base: blackwell", 0.15},
    {"msfp12", "base: msfp12", 0.03},
    {"fp8_e4m3", "base: fp8_e4m3", 0.03},
    {"mxfp4, exact", "accumulator: {kind: exact}", 0.03},
    {"mxfp8_e5m2, exact", "{base: mxfp8_e5m2, accumulator: {kind: exact}}", 0.03},
    {"e5m2, 16 lanes, worst case",
     "{base: mxfp8_e5m2, datapath: {lanes: 16, group: 2, align_bits: 40, align_rounding: down}, "
     "accumulator: {kind: fixed, bits: 80, fraction_bits: 72, rounding: to_odd}}",
     0.03},
    {"mxfp4, 4 lanes", "datapath: {lanes: 4}", 0},
    {"mxfp4, 1 lane", "datapath: {lanes: 1}", 0},
};

double read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

// The best time of each, in seconds. They take turns, so that a busy machine slows both alike, and
// by default only the time that this thread runs counts, page faults included.
std::array<double, 2> race(int repeats, const std::array<std::function<void()>, 2>& actions,
                           clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  std::array<double, 2> best{1e9, 1e9};
  for (int turn = 0; turn < 2 * repeats; ++turn) {
    const double start = read_clock(clock);
    actions[turn % 2]();
    best[turn % 2] = std::min(best[turn % 2], read_clock(clock) - start);
  }
  return best;
}

struct Operands {
  Operands(Size size, bool heavy)
      : size(size),
        a(generate(generator(heavy, 1, 1), {size.batches, size.m, size.k})),
        b(generate(generator(heavy, 2, 0.02F), {size.batches, size.n, size.k})),
        d(size.batches * size.m * size.n, 0) {}

  static Generator generator(bool heavy, uint64_t seed, float scale) {
    if (!heavy) return {.seed = seed, .scale = scale};
    return {.distribution = Distribution::heavy_tailed,
            .seed = seed,
            .scale = scale,
            .outliers = {{.column_fraction = 0.005, .gain = 35}}};
  }

  Gemm quantized(const std::string& yaml) const {
    const Design design = parse_config(yaml).design;
    return {design, quantize(a, design.a).tensor, quantize(b, design.b).tensor};
  }

  void sgemm() {
    const auto [batches, m, n, k] = size;
    for (int64_t batch = 0; batch < batches; ++batch) {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, &a.values[batch * m * k], k,
                  &b.values[batch * n * k], k, 0, &d[batch * m * n], n);
    }
  }

  Size size;
  FloatTensor a;
  FloatTensor b;
  Buffer<float> d;
};

std::string verdict(double ratio, double target) {
  return target == 0 ? "" : fmt::format("{:g}{}", target, ratio < target ? " MISSED" : "");
}

class Benchmark {
 public:
  explicit Benchmark(const Options& options)
      : options_(options),
        only_(options.only),
        cube_{1, options.size, options.size, options.size} {}

  void run() {
    fmt::print("\n{:<44}{:>9}{:>9}{:>9}{:>9}  target\n", fmt::format("{}^3", options_.size),
               "normal", "GMAC/s", "heavy", "GMAC/s");
    time_designs();
    fmt::print("\n{:<44}{:>9}{:>9}\n", "batches x M x N x K", "ratio", "GMAC/s");
    time_shapes();
    fmt::print("\n");
    time_calls();
    fmt::print("\n{:<44}{:>9}{:>9}  (G elements/s)\n", "4096^2", "quantize", "back");
    time_quantizer();
  }

 private:
  bool wanted(const std::string& name) const { return std::regex_search(name, only_); }

  // Prints the ratio to SGEMM, which it returns, and the rate.
  template <class Action>
  double compare(Operands& operands, const Action& action) const {
    const auto [ours, theirs] = race(options_.repeats, {action, [&] { operands.sgemm(); }});
    fmt::print("{:>9.3f}{:>9.2f}", theirs / ours, operands.size.products() / ours * 1e-9);
    return theirs / ours;
  }

  double compare_design(Operands& operands, const std::string& yaml) const {
    const Gemm gemm = operands.quantized(yaml);
    return compare(operands, [&] { fast_gemm(gemm); });
  }

  void time_designs() {
    std::vector<Operands> data;
    for (const Case& each : designs) {
      if (!wanted("gemm " + each.name)) continue;
      if (data.empty()) data = {Operands(cube_, false), Operands(cube_, true)};
      fmt::print("gemm {:<39}", each.name);
      const double normal = compare_design(data[0], each.yaml);
      const double heavy = compare_design(data[1], each.yaml);
      fmt::print("  {}\n", verdict(std::min(normal, heavy), each.target));
      std::fflush(stdout);
    }
  }

  void time_shapes() {
    for (const Size size :
         {Size{1, 1, 4096, 4096}, Size{1, 8, 4096, 4096}, Size{1, 4096, 1, 4096},
          Size{1, 1001, 777, 1234}, Size{1, 128, 128, 65536}, Size{1, 2048, 2048, 64},
          Size{256, 128, 128, 64}, Size{4096, 16, 16, 64}}) {
      std::optional<Operands> operands;
      for (const std::string preset : {"mxfp4", "nvfp4", "mxfp8_e4m3", "hopper"}) {
        const std::string name =
            fmt::format("shape {}x{}x{}x{} {}", size.batches, size.m, size.n, size.k, preset);
        if (!wanted(name)) continue;
        if (!operands) operands.emplace(size, true);
        fmt::print("{:<44}", name);
        compare_design(*operands, "base: " + preset);
        fmt::print("\n");
      }
    }
  }

  void time_calls() {
    const Design design;
    const auto from_floats = [&design](const Operands& x) {
      fast_gemm({design, quantize(x.a, design.a).tensor, quantize(x.b, design.b).tensor});
    };
    if (wanted("call from floats")) {
      Operands operands(cube_, true);
      fmt::print("{:<44}", "call from floats, mxfp4: ratio, GMAC/s");
      fmt::print("  {}\n", verdict(compare(operands, [&] { from_floats(operands); }), 2));
    }
    if (wanted("call tiny")) {
      const Operands tiny({1, 4, 4, 32}, true);
      const Gemm gemm = tiny.quantized("base: mxfp4");
      const auto [whole, alone] =
          race(1000, {[&] { from_floats(tiny); }, [&] { fast_gemm(gemm); }}, CLOCK_MONOTONIC);
      fmt::print("call tiny, 4x4x32: {:.2f} us from floats, {:.2f} us from codes\n", whole * 1e6,
                 alone * 1e6);
    }
    if (wanted("call threads")) {
      const Gemm gemm = Operands(cube_, true).quantized("base: mxfp4");
      tbb::task_arena two(2);
      const auto run = [&] { fast_gemm(gemm); };
      const auto [one, both] =
          race(4 * options_.repeats, {run, [&] { two.execute(run); }}, CLOCK_MONOTONIC);
      fmt::print("call threads: two run {:.2f} times as fast as one  {}\n", one / both,
                 verdict(one / both, 1.8));
    }
    if (wanted("call reference")) {
      Operands operands({1, 128, 128, 2048}, true);
      const Gemm gemm = operands.quantized("base: mxfp8_e4m3");
      fmt::print("{:<44}", "call reference, mxfp8_e4m3: ratio, GMAC/s");
      compare(operands, [&] { reference_gemm(gemm); });
      fmt::print("\n");
    }
  }

  void time_quantizer() {
    std::vector<std::pair<std::string, std::string>> cases;
    for (const NamedFormat& named : named_formats()) {
      cases.emplace_back(named.name, fmt::format("base: {}", named.name));
    }
    for (const std::string rule : {"scale_rule: ceil", "scale_rule: rceil", "scale_rule: even",
                                   "rounding: nearest_away", "rounding: nearest_toward_zero"}) {
      cases.emplace_back("mxfp4, " + rule, "operands: {" + rule + "}");
    }
    for (const std::string rule :
         {"factor: row", "overflow: nonfinite", "rounding: nearest_away"}) {
      cases.emplace_back("fp8_e4m3, " + rule, "{base: fp8_e4m3, operands: {" + rule + "}}");
    }
    cases.emplace_back("int4, block 8, e4m3",
                       "operands: {format: {element: int4, block: 8, scale: e4m3}}");
    FloatTensor x;
    for (const auto& [name, yaml] : cases) {
      if (!wanted("quantize " + name)) continue;
      if (x.values.empty()) x = generate({.seed = 1}, {4096, 4096});
      const Config config = parse_config(yaml);
      const auto there = [&] { return quantize(x, config.design.a, config.rules).tensor; };
      const QuantizedTensor codes = there();
      const auto [forth, back] = race(2 * options_.repeats, {there, [&] { dequantize(codes); }});
      fmt::print("quantize {:<35}{:>9.2f}{:>9.2f}\n", name, x.values.size() / forth * 1e-9,
                 x.values.size() / back * 1e-9);
    }
  }

  Options options_;
  std::regex only_;
  Size cube_;
};

// OpenBLAS picks its kernel as it loads, from the environment or from a table of CPUs that may not
// list this one. So the benchmark names the kernel that suits the SIMD target, and starts again.
void choose_openblas_kernel(const std::string& target, char** argv) {
  const std::string kernel = target.starts_with("avx512") ? "SkylakeX"
                             : target == "avx2"           ? "Haswell"
                             : target == "sse4"           ? "Nehalem"
                                                          : "";
  const char* set = std::getenv("OPENBLAS_CORETYPE");
  if (kernel == (set != nullptr ? set : "")) return;
  kernel.empty() ? unsetenv("OPENBLAS_CORETYPE") : setenv("OPENBLAS_CORETYPE", kernel.c_str(), 1);
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  execvp(argv[0], argv);
}

int run(int argc, char** argv) {
  Options options;
  const std::vector<std::string> targets = simd_targets();
  std::string target = targets.empty() ? "none" : targets.front();
  CLI::App app("Times the fast kernels on one thread. Ratios are to OpenBLAS's SGEMM.");
  app.option_defaults()->always_capture_default();
  app.add_option("--only", options.only, "A regular expression for the rows to run")
      ->check([](const std::string& pattern) {
        try {
          const std::regex checked(pattern);
          return std::string();
        } catch (const std::regex_error& error) {
          return std::string(error.what());
        }
      });
  app.add_option("--size", options.size, "M, N and K of the first table")
      ->check(CLI::Range(1, 16384));
  app.add_option("--repeats", options.repeats, "Runs to take the best of")
      ->check(CLI::Range(1, 1000));
  app.add_option("--simd", target, "The SIMD target")->check(CLI::IsMember(targets));
  app.footer("Examples:\n  mxtc_bench --only 'gemm mxfp4'\n  mxtc_bench --simd avx2 --only shape");
  CLI11_PARSE(app, argc, argv);

  choose_openblas_kernel(target, argv);
  openblas_set_num_threads(1);
  if (!targets.empty()) use_simd_target(target);
  fmt::print("SIMD target {}; SGEMM kernel {}; best of {}\n", target, openblas_get_corename(),
             options.repeats);
  tbb::task_arena(1).execute([&] { Benchmark(options).run(); });
  return 0;
}

}  // namespace
}  // namespace mxtc

int main(int argc, char** argv) { return mxtc::run(argc, argv); }
