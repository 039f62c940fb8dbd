#include "analysis/run_report.h"

namespace mxtc {
namespace {

std::string format_name(const OperandFormat& own, const Format& configured) {
  return own.bf16 ? "bf16" : to_string(own.format.value_or(configured));
}

}  // namespace

void Totals::add(const Totals& other) {
  counters.add(other.counters);
  work.add(other.work);
  for (size_t i = 0; i < energy.size(); ++i) energy[i] += other.energy[i];
  if (!other.events) return;
  if (!events) events.emplace();
  events->add(*other.events, 1);
}

GemmReport report_gemm(const TraceGemm& entry, const Config& config, const JobSummary& job) {
  Totals totals;
  totals.counters.add(job.counters, entry.count);
  totals.work.add(count_work(config, job.shape, job.tile_size, job.counters.read_bytes,
                             job.counters.write_bytes, job.counters.cycles),
                  entry.count);
  totals.energy = CostModel(config).energy(totals.work, job.activity);
  return {entry.name,
          entry.m,
          entry.n,
          entry.k,
          entry.count,
          format_name(entry.a.storage, config.design.a),
          format_name(entry.b.storage, config.design.b),
          job.tile_size,
          totals,
          std::nullopt};
}

void add_values(GemmReport& report, const Accuracy& accuracy, const EventCounts& events,
                int64_t batches) {
  const int64_t repeats = report.count / std::max<int64_t>(batches, 1);
  report.accuracy = accuracy;
  report.totals.events.emplace().add(events, static_cast<double>(repeats));
}

double RunReport::peak() const {
  return static_cast<double>(config.array.rows) * config.array.columns *
         config.design.datapath.lanes;
}

double RunReport::utilization(const Totals& totals) const {
  if (totals.counters.cycles == 0) return 0;
  return static_cast<double>(totals.work.products) /
         (peak() * static_cast<double>(totals.counters.cycles));
}

double RunReport::seconds() const {
  return static_cast<double>(total.counters.cycles) / (clock_mhz * 1e6);
}

std::optional<Sqnr> RunReport::worst(std::optional<Sqnr> Accuracy::*which) const {
  std::optional<Sqnr> lowest;
  for (const GemmReport& gemm : gemms) {
    const std::optional<Sqnr> own = gemm.accuracy ? *gemm.accuracy.*which : std::nullopt;
    if (own && (!lowest || own->db < lowest->db)) lowest = own;
  }
  return lowest;
}

RunReport report_run(const Config& config, std::vector<GemmReport> gemms) {
  const CostModel cost(config);
  RunReport report{config, std::move(gemms), {}, cost.area_ge(), cost.clock_mhz(), 0, {}};
  for (const GemmReport& gemm : report.gemms) report.total.add(gemm.totals);
  return report;
}

}  // namespace mxtc
