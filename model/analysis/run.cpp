#include "analysis/run.h"

#include <algorithm>
#include <list>
#include <numeric>

#include "systemc/system.h"

namespace mxtc {
namespace {

// A system for each design that the trace's formats call for.
class Systems {
 public:
  explicit Systems(Engine engine) : engine_(engine) {}

  struct Entry {
    Entry(const Config& given, Engine engine) : config(given), system(given, engine) {}
    Config config;
    System system;
  };

  Entry& find_or_add(const Config& config) {
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& entry) { return entry.config == config; });
    return found != entries_.end() ? *found : entries_.emplace_back(config, engine_);
  }

 private:
  Engine engine_;
  std::list<Entry> entries_;
};

// Roughly in proportion to the time that a GEMM takes to simulate.
double effort(const TraceGemm& entry, Engine engine) {
  const double products =
      static_cast<double>(entry.m) * static_cast<double>(entry.n) * static_cast<double>(entry.k);
  return 1 + (entry.has_values() || engine != Engine::tlm ? products : products / 1e5);
}

GemmReport run_with_values(const TraceGemm& entry, Systems::Entry& platform,
                           const RunOptions& options, RunObserver& observer,
                           const TileObserver& on_tile) {
  const Config& config = platform.config;
  const PreparedGemm prepared =
      prepare(entry, load_operands(entry, config), config, options.requantize,
              [&](const std::string& message) { observer.warn(message); });
  const Gemm gemm = prepared.on(config.design);
  const SimulatedGemm result = platform.system.run(gemm, on_tile);
  GemmReport report = report_gemm(
      entry, config, {shape_of(gemm), result.tile_size, result.counters, measure_activity(gemm)});
  const Baseline baseline =
      make_baseline(gemm, prepared.a_original, prepared.b_original, options.all_outputs);
  add_values(report, measure_accuracy(baseline, result.d, config.design.output),
             count_events(gemm, baseline.sample), gemm.batches());
  return report;
}

GemmReport run_without_values(const TraceGemm& entry, Systems::Entry& platform,
                              const TileObserver& on_tile) {
  const GemmShape shape = shape_without_values(entry, platform.config);
  const SimulatedGemm result = platform.system.run_shapes_only(shape, on_tile);
  return report_gemm(entry, platform.config,
                     {shape, result.tile_size, result.counters, default_activity(platform.config)});
}

}  // namespace

RunReport run_trace(const Trace& trace, const ConfigLayers& layers, const RunOptions& options,
                    RunObserver& observer) {
  const Config config = layers.resolve();
  const CostModel cost(config);
  for (const std::string& warning : cost.warnings()) observer.warn(warning);

  Systems systems(options.engine);
  std::vector<Systems::Entry*> platforms;
  double all_effort = 0;
  bool foreign_formats = false;
  for (const TraceGemm& entry : trace.gemms) {
    with_context(entry, [&] {
      platforms.push_back(&systems.find_or_add(config_for(entry, layers, config)));
    });
    all_effort += effort(entry, options.engine);
    const Design& design = platforms.back()->config.design;
    foreign_formats |= entry.a.storage.bf16 || entry.b.storage.bf16 ||
                       entry.a.storage.format.value_or(design.a) != design.a ||
                       entry.b.storage.format.value_or(design.b) != design.b;
  }

  const TileObserver on_tile = [&](const TilePeriod& period) { observer.end_tile(period); };
  std::vector<GemmReport> gemms;
  double done = 0;
  for (const TraceGemm& entry : trace.gemms) {
    const double share = effort(entry, options.engine) / all_effort;
    observer.begin_gemm(entry, done, share);
    Systems::Entry& platform = *platforms[gemms.size()];
    with_context(entry, [&] {
      gemms.push_back(entry.has_values()
                          ? run_with_values(entry, platform, options, observer, on_tile)
                          : run_without_values(entry, platform, on_tile));
    });
    observer.end_gemm(gemms.back());
    done += share;
  }

  RunReport report = report_run(config, std::move(gemms));
  report.tokens = trace.tokens;
  report.notes = trace.notes;
  if (foreign_formats) {
    report.notes.emplace_back(
        "Formats that one datapath cannot take, such as bf16, change only the bytes moved; their "
        "products are "
        "timed and charged as the configured core's.");
  }
  for (const std::string& source : cost.sources()) report.notes.push_back(source);
  return report;
}

}  // namespace mxtc
