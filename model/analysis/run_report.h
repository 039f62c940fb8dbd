// What a trace did on one design.
#pragma once

#include "analysis/accuracy.h"
#include "analysis/event_counts.h"
#include "cost/model.h"
#include "workload/trace.h"

namespace mxtc {

// Sums over a GEMM's repeats, or over a whole trace.
struct Totals {
  JobCounters counters;
  WorkCounts work;
  Energy energy{};
  std::optional<EventCounts> events;  // of the GEMMs with values

  void add(const Totals& other);
};

struct GemmReport {
  std::string name;
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t count = 1;
  std::string a_format;
  std::string b_format;
  TileSize tile_size;
  Totals totals;
  std::optional<Accuracy> accuracy;
};

// One job of a GEMM, which stands for all its batches and repeats.
struct JobSummary {
  GemmShape shape;
  TileSize tile_size;
  JobCounters counters;
  Activity activity;
};

GemmReport report_gemm(const TraceGemm& entry, const Config& config, const JobSummary& job);
// `events` are those of `batches` jobs.
void add_values(GemmReport& report, const Accuracy& accuracy, const EventCounts& events,
                int64_t batches);

struct RunReport {
  Config config;
  std::vector<GemmReport> gemms;
  Totals total;
  double area_ge = 0;
  double clock_mhz = 0;
  int64_t tokens = 0;
  std::vector<std::string> notes;

  // Products a cycle at best.
  double peak() const;
  double utilization(const Totals& totals) const;
  double seconds() const;
  // The lowest among the GEMMs.
  std::optional<Sqnr> worst(std::optional<Sqnr> Accuracy::*which) const;
};

RunReport report_run(const Config& config, std::vector<GemmReport> gemms);

}  // namespace mxtc
