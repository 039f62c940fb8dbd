// mxtc explain
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands.h"
#include "cli/explain_json.h"
#include "cli/operands.h"
#include "io/text.h"
#include "numerics/error.h"
#include "reports/json.h"
#include "verify/explain.h"

namespace mxtc::cli {
namespace {

// By default every step of a short sum is shown in full, and the worst of a long one.
constexpr int64_t short_sum_steps = 4;
// The table of steps shows this many from each end, and those that are shown in full.
constexpr int64_t listed_steps = 64;

struct Position {
  std::vector<int64_t> indices;
  int64_t batch = 0;
  int64_t i = 0;
  int64_t j = 0;
};

// Indices count from the end when negative. Batch axes that are left out are 0.
Position parse_position(const std::string& at, const Shape& shape) {
  Position position;
  std::vector<int64_t>& indices = position.indices;
  for (std::string_view rest = at; !rest.empty();) {
    const std::optional<int64_t> index = parse_decimal(trimmed(take_until(rest, ',')));
    if (!index) throw InputError("--at {}: write it as I,J, after any batch indices", at);
    indices.push_back(*index);
  }
  if (indices.size() < 2 || indices.size() > shape.size()) {
    throw InputError("--at {}: the output is {}, so give I,J{}", at, to_string(shape),
                     shape.size() > 2 ? " after its batch indices" : "");
  }
  indices.insert(indices.begin(), shape.size() - indices.size(), 0);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t& index = indices[axis];
    if (index < 0) index += shape[axis];
    if (index < 0 || index >= shape[axis]) {
      throw InputError("--at {} lies outside the output, which is {}", at, to_string(shape));
    }
    if (axis + 2 < shape.size()) position.batch = position.batch * shape[axis] + index;
  }
  position.i = indices[shape.size() - 2];
  position.j = indices.back();
  return position;
}

struct StepSummary {
  Number terms;
  DotState after;
  Exact error;
  std::vector<std::string> events;

  bool is_finite() const { return after.accumulator.is_finite() && after.outer.is_finite(); }
};

// The first step to end in a special, or else the one with the largest error.
int64_t worst_step(const std::vector<StepSummary>& steps) {
  auto worst = std::find_if_not(steps.begin(), steps.end(), std::mem_fn(&StepSummary::is_finite));
  if (worst == steps.end()) {
    worst = std::max_element(steps.begin(), steps.end(), [](const auto& x, const auto& y) {
      return x.error.abs() < y.error.abs();
    });
  }
  return worst - steps.begin();
}

std::set<int64_t> pick_steps(std::string_view list, const std::vector<StepSummary>& steps) {
  const int64_t count = std::ssize(steps);
  std::set<int64_t> picked;
  while (!list.empty()) {
    const std::string item = lowercase(trimmed(take_until(list, ',')));
    const auto number = [&](std::string_view word) {
      const std::optional<int64_t> index = word == "last" ? count - 1 : parse_decimal(word);
      if (index && *index >= 0 && *index < count) return *index;
      throw InputError(
          "--steps {}: give numbers below {}, ranges such as 0..3, last, worst, events, all or "
          "none",
          item, count);
    };
    if (item == "all" || item == "events") {
      for (int64_t i = 0; i < count; ++i) {
        if (item == "all" || !steps[i].events.empty()) picked.insert(i);
      }
    } else if (item == "worst") {
      if (count > 0) picked.insert(worst_step(steps));
    } else if (item != "none") {
      const size_t dots = item.find("..");
      const int64_t first = number(item.substr(0, dots));
      const int64_t last = dots == std::string::npos ? first : number(item.substr(dots + 2));
      for (int64_t i = std::min(first, last); i <= std::max(first, last); ++i) picked.insert(i);
    }
  }
  return picked;
}

std::string list_steps(const Design& design, const std::vector<StepSummary>& steps,
                       const std::set<int64_t>& picked) {
  std::vector<TableRow> rows{{"step", "exact sum of terms", "accumulator", "error", "events"}};
  if (design.promotes()) rows[0].insert(rows[0].begin() + 3, "outer sum");
  for (int64_t i = 0; i < std::ssize(steps); ++i) {
    if (i >= listed_steps && i < std::ssize(steps) - listed_steps && !picked.contains(i)) {
      if (rows.back().size() > 1) rows.push_back({"..."});
      continue;
    }
    const StepSummary& step = steps[i];
    rows.push_back({std::to_string(i), to_decimal(step.terms), to_decimal(step.after.accumulator),
                    step.is_finite() ? fmt::format("{:.3g}", step.error.to_double()) : "",
                    fmt::format("{}", fmt::join(step.events, ", "))});
    if (design.promotes())
      rows.back().insert(rows.back().begin() + 3, to_decimal(step.after.outer));
  }
  return indented_table(rows, 2);
}

// One output of a GEMM, run through the reference.
class Explanation {
 public:
  Explanation(const Gemm& gemm, const Position& at)
      : design_(gemm.design()),
        at_(at),
        a_(gemm.a(at.batch)),
        b_(gemm.b(at.batch)),
        c_(gemm.c(at.batch).at(at.i, at.j)),
        alpha_(factor_product(a_.factor(at.i), b_.factor(at.j))),
        start_(start(design_, c_, alpha_)),
        dot_(design_) {
    d_ = dot_.output(a_, at.i, b_, at.j, c_, [&](const StepView& view) {
      const StepAccount account(dot_.stages(), view);
      steps_.push_back({account.exact_sum(), view.after, account.error(), account.events()});
    });
  }

  const std::vector<StepSummary>& steps() const { return steps_; }

  std::string opening(Json& json) const {
    json["at"] = at_.indices;
    json["k"] = a_.k;
    json["c"] = to_json(Number(c_));
    json["alpha"] = alpha_;
    json["start"] = to_json(start_);
    std::string text = fmt::format(
        "D[{}]: K = {}, {} x {}, {} lanes a step\nc = {}", fmt::join(at_.indices, ", "), a_.k,
        to_string(design_.a), to_string(design_.b), design_.datapath.lanes, to_decimal(Number(c_)));
    if (alpha_ != 1) return text + " waits for the finish, because of the tensor factors\n";
    if (design_.promotes()) return text + " starts the outer sum\n";
    return text + fmt::format(" starts the accumulator, as {}\n", to_decimal(start_.accumulator));
  }

  // Every step has its summary in the JSON, and the picked ones their stages too.
  std::string show_steps(const std::set<int64_t>& picked, bool wants_json, Json& json) {
    std::string text;
    json["steps"] = Json::array();
    dot_.output(a_, at_.i, b_, at_.j, c_, [&](const StepView& view) {
      const bool shown = picked.contains(view.index);
      if (wants_json) json["steps"].push_back(to_json(dot_.stages(), view, shown));
      if (!shown) return;
      text += "\n" + explain_step(dot_.stages(), view,
                                  design_.promotes_after(view.index, std::ssize(steps_)));
    });
    return text;
  }

  std::string closing(Json& json) const {
    Design in_fp32 = design_;
    in_fp32.output = {};
    const DotState& last = steps_.empty() ? start_ : steps_.back().after;
    const Number sum(finish(in_fp32, last));
    const Number scaled(finish(in_fp32, last, c_, alpha_));
    const Number d(d_);
    Number exact;
    for (const StepSummary& step : steps_) exact = exact + step.terms;
    exact.value = exact.value * Exact(alpha_);
    exact = exact + Number(c_);

    std::vector<TableRow> rows{{"sum in FP32", to_decimal(sum)}};
    if (alpha_ != 1) {
      rows.push_back({"alpha", to_decimal(Exact(alpha_)),
                      fmt::format("{} * {}, to 24 bits", a_.factor(at_.i), b_.factor(at_.j))});
      rows.push_back({"alpha * sum + c", to_decimal(scaled), "rounded once"});
    }
    const std::string bits = fmt::format("{:#010x}", std::bit_cast<uint32_t>(d_));
    rows.push_back({"d", to_decimal(d), bits + " as float32"});
    if (design_.output.format != OutputFormat::fp32) {
      rows.back()[2] += fmt::format(", after {} to {}", to_string(design_.output.rounding),
                                    design_.output.format == OutputFormat::bf16 ? "BF16" : "FP16");
    }
    rows.push_back({"with no rounding", to_decimal(exact), "of the same quantized operands"});
    json["finish"] = {{"sum", to_json(sum)}, {"with_factors", to_json(scaled)}};
    json["d"] = to_json(d);
    json["d"]["bits"] = bits;
    json["exact"] = to_json(exact);
    if (d.is_finite() && exact.is_finite()) {
      const Exact error = d.value - exact.value;
      const int last_bit = last_bit_in(design_.output.layout(), exact.value);
      rows.push_back(
          {"error", to_decimal(error),
           fmt::format("{:.4g} ULP of the output", error.scaled(-last_bit).to_double())});
      json["error"] = to_json(Number(error));
    }
    return "\nfinish\n" + indented_table(rows, 2);
  }

 private:
  const Design& design_;
  const Position& at_;
  const MatrixView a_;
  const MatrixView b_;
  const float c_;
  const double alpha_;
  const DotState start_;
  ReferenceDot dot_;
  std::vector<StepSummary> steps_;
  float d_ = 0;
};

class ExplainCommand : public Command {
  void declare(Arguments& arguments) override {
    operands_.declare(arguments);
    arguments.required("--at", at_, "The output: I,J, after any batch indices");
    arguments.option("--steps", steps_,
                     "Steps to show in full, with commas between: N, N..M, last, worst, events, "
                     "all, none [all of up to four, else worst]");
    arguments.example("mxtc explain x.npy w.npy --at 3,17 --config hopper");
    arguments.example("mxtc explain x.npy w.npy --c bias.npy --at 1,3,17 --steps 0..2,worst,last");
  }

  ExitStatus run(const Common& common) override {
    const Config config = common.config();
    common.check_outputs({}, operands_.open());
    const Gemm gemm = operands_.load(config);
    const Position at = parse_position(at_, gemm.output_shape());
    Explanation explanation(gemm, at);
    const std::vector<StepSummary>& steps = explanation.steps();
    const bool is_short = std::ssize(steps) <= short_sum_steps;
    const std::set<int64_t> picked = pick_steps(steps_.value_or(is_short ? "all" : "worst"), steps);

    Json json{{"config", to_json(config)}};
    std::string text = explanation.opening(json);
    if (steps.size() > 1) text += "\n" + list_steps(config.design, steps, picked);
    if (!steps_ && !is_short) text += "\nThe worst step follows; --steps picks others.\n";
    text += explanation.show_steps(picked, !common.json_path.empty(), json);
    text += explanation.closing(json);
    common.report(text, json);
    return success;
  }

  GemmOperands operands_;
  std::string at_;
  std::optional<std::string> steps_;
};

}  // namespace

std::unique_ptr<Command> make_explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace mxtc::cli
