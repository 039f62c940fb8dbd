#include "reports/run_json.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace mxtc {
namespace {

template <class Find>
void add_sqnr(Json& json, Find find) {
  for (const auto& [name, member] :
       {std::pair("quantization", &Accuracy::quantization),
        std::pair("accumulation", &Accuracy::accumulation), std::pair("total", &Accuracy::total)}) {
    const std::optional<Sqnr> sqnr = find(member);
    json["sqnr_db"][name] = sqnr ? json_number(sqnr->db) : Json();
    json["sqnr_margin_db"][name] = sqnr ? json_number(sqnr->margin_db) : Json();
  }
}

Json totals_json(const RunReport& run, const Totals& totals) {
  const JobCounters& counters = totals.counters;
  Json json{{"macs", totals.work.products},
            {"cycles", counters.cycles},
            {"stall_cycles", counters.stall_cycles()},
            {"dram_read_bytes", counters.read_bytes},
            {"dram_write_bytes", counters.write_bytes},
            {"energy_pj", totals.energy.total()},
            {"utilization", run.utilization(totals)},
            {"stalls",
             {{"fill", counters.stall_fill},
              {"read", counters.stall_read},
              {"write", counters.stall_write},
              {"drain", counters.stall_drain}}},
            {"tiles", counters.tiles},
            {"tree_adds", totals.work.tree_adds},
            {"accumulates", totals.work.accumulates},
            {"scratchpad_read_bytes", totals.work.scratchpad_read_bytes},
            {"scratchpad_write_bytes", totals.work.scratchpad_write_bytes}};
  for (size_t i = 0; i < energy_components.size(); ++i) {
    json["component_energy_pj"][std::string(energy_components[i])] = totals.energy[i];
  }
  json["events"] = nullptr;
  if (const auto& events = totals.events) {
    json["events"] = {{"zero_products", std::llround(events->zero_products)},
                      {"overflows", std::llround(events->overflows)},
                      {"underflows", std::llround(events->underflows)},
                      {"lost_terms", std::llround(events->lost_terms)},
                      {"swamped_steps", std::llround(events->swamped_steps)},
                      {"estimated", events->estimated}};
  }
  return json;
}

Json errors_json(const Accuracy& accuracy) {
  return {{"relative", json_number(accuracy.relative_error)},
          {"mean", json_number(accuracy.mean_error)},
          {"magnitude_bias", json_number(accuracy.magnitude_bias)},
          {"median_ulps", accuracy.median_ulps},
          {"p99_ulps", accuracy.p99_ulps},
          {"worst_ulps", accuracy.worst_ulps},
          {"outputs", accuracy.outputs},
          {"compared_outputs", accuracy.compared},
          {"nan_outputs", accuracy.nan_outputs},
          {"infinite_outputs", accuracy.infinite_outputs}};
}

}  // namespace

Json gemm_json(const RunReport& run, const GemmReport& gemm) {
  Json json{{"name", gemm.name},
            {"m", gemm.m},
            {"n", gemm.n},
            {"k", gemm.k},
            {"count", gemm.count},
            {"formats", {{"a", gemm.a_format}, {"b", gemm.b_format}}},
            {"tile", {{"m", gemm.tile_size.m}, {"n", gemm.tile_size.n}, {"k", gemm.tile_size.k}}}};
  json.update(totals_json(run, gemm.totals));
  add_sqnr(json,
           [&](auto member) { return gemm.accuracy ? *gemm.accuracy.*member : std::nullopt; });
  json["errors"] = gemm.accuracy ? errors_json(*gemm.accuracy) : Json();
  return json;
}

Json total_json(const RunReport& run) {
  Json json = totals_json(run, run.total);
  add_sqnr(json, [&](auto member) { return run.worst(member); });
  json["seconds"] = run.seconds();
  if (run.tokens != 0)
    json["tokens_per_second"] = json_number(static_cast<double>(run.tokens) / run.seconds());
  return json;
}

Json to_json(const RunReport& run) {
  Json gemms = Json::array();
  for (const GemmReport& gemm : run.gemms) gemms.push_back(gemm_json(run, gemm));
  return {{"config", to_json(run.config)}, {"gemms", std::move(gemms)},  {"total", total_json(run)},
          {"area_ge", run.area_ge},        {"clock_mhz", run.clock_mhz}, {"notes", run.notes}};
}

}  // namespace mxtc
