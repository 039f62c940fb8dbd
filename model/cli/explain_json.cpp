#include "cli/explain_json.h"

#include <nlohmann/json.hpp>

#include "verify/explain.h"

namespace mxtc::cli {
namespace {

Json code_json(const CodeTable& table, uint8_t code) {
  Json json = to_json(table.number(code));
  json["code"] = code;
  return json;
}

Json pair_json(int64_t k, Json a, Json b, const Number& product) {
  return {{"k", k}, {"a", std::move(a)}, {"b", std::move(b)}, {"product", to_json(product)}};
}

// Null when a special decides the step.
Json tree_json(const Stages& stages, const Step& step, int64_t first_k) {
  if (!step.sum.is_finite()) return {};
  Json terms = Json::array();
  for (const Term& term : step.terms) {
    terms.push_back({{"k", first_k + std::ssize(terms) * stages.design().datapath.group},
                     {"dropped", term.dropped},
                     {"exponent", term.exponent},
                     {"term", to_json(term.value)},
                     {"kept", to_json(stages.cut(term.value, step))}});
  }
  return {{"align_exponent", step.align_exponent ? Json(*step.align_exponent) : Json()},
          {"terms", std::move(terms)},
          {"sum", to_json(step.tree_sum)}};
}

}  // namespace

Json to_json(const Number& number) {
  if (!number.is_finite()) return {{"value", to_decimal(number)}, {"hex", to_decimal(number)}};
  return {{"value", number.value.to_double()}, {"hex", number.value.to_hex()}};
}

Json to_json(const DotState& state) {
  return {{"accumulator", to_json(state.accumulator)}, {"outer", to_json(state.outer)}};
}

Json to_json(const Stages& stages, const StepView& view, bool with_stages) {
  const StepAccount account(stages, view);
  Json json{{"step", view.index},
            {"exact_sum", to_json(account.exact_sum())},
            {"after", to_json(view.after)},
            {"errors",
             {{"alignment", to_json(account.alignment_error())},
              {"store", to_json(account.store_error())},
              {"promotion", to_json(account.promotion_error())}}},
            {"events", account.events()}};
  if (!with_stages) return json;

  const Design& design = stages.design();
  const StepOperands& operands = view.operands;
  const int64_t first_k = view.index * design.datapath.lanes;
  const CodeTable& scales = code_table(design.a.scale);
  json["scale_decoder"] = Json::array();
  for (int block = 0; design.a.has_scales() && block < design.blocks_per_step(); ++block) {
    json["scale_decoder"].push_back(pair_json(
        first_k + block * design.lanes_per_block(), code_json(scales, operands.a_scales[block]),
        code_json(scales, operands.b_scales[block]), stages.scale_value(view.step.scales[block])));
  }
  for (int lane = 0; lane < design.datapath.lanes; ++lane) {
    json["multiplier_array"].push_back(
        pair_json(first_k + lane, code_json(code_table(design.a.element), operands.a[lane]),
                  code_json(code_table(design.b.element), operands.b[lane]),
                  stages.product_value(view.step.products[lane])));
  }
  json["adder_tree"] = tree_json(stages, view.step, first_k);
  json["accumulator"] = {{"before", to_json(view.before.accumulator)},
                         {"addend", to_json(view.step.addend)},
                         {"sum", to_json(view.step.sum)},
                         {"stored", to_json(view.step.stored)}};
  return json;
}

}  // namespace mxtc::cli
