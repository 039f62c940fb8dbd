#include "analysis/prepare.h"

#include "numerics/error.h"
#include "tensors/operand.h"

namespace mxtc {
namespace {

Storage storage_without_values(const OperandFormat& own, const Format& configured,
                               const QuantizeRules& rules) {
  if (own.bf16) return {bf16.bits(), 0, Factors::none};
  const Format format = own.format.value_or(configured);
  if (!format.has_factor()) return storage_of(format, Factors::none);
  return storage_of(format,
                    rules.factor == FactorScope::row ? Factors::per_row : Factors::per_tensor);
}

}  // namespace

Config config_for(const TraceGemm& entry, const ConfigLayers& layers, const Config& resolved) {
  const Format a = entry.a.storage.format.value_or(resolved.design.a);
  const Format b = entry.b.storage.format.value_or(resolved.design.b);
  if (a == resolved.design.a && b == resolved.design.b) return resolved;
  try {
    ConfigLayers own = layers;
    own.add_overrides({"operands.a=" + to_string(a), "operands.b=" + to_string(b)}, "its formats");
    return own.resolve();
  } catch (const InputError&) {
    if (entry.has_values()) throw;
    return resolved;
  }
}

GemmShape shape_without_values(const TraceGemm& entry, const Config& config) {
  return {entry.m, entry.n, entry.k,
          storage_without_values(entry.a.storage, config.design.a, config.rules),
          storage_without_values(entry.b.storage, config.design.b, config.rules)};
}

LoadedOperands load_operands(const TraceGemm& entry, const Config& config) {
  return {entry.a.load(config.design.a), entry.b.load(config.design.b)};
}

PreparedGemm prepare(const TraceGemm& entry, const LoadedOperands& operands, const Config& config,
                     bool requantize, const Warn& warn) {
  PreparedGemm prepared;
  const auto take = [&](const Tensor& tensor, const Format& format, const char* role,
                        const std::string& source, std::optional<Tensor>& original) {
    Quantized operand = make_operand(tensor, format, config.rules, {role, source, requantize});
    if (const auto warning = nonfinite_warning(operand, source)) warn(*warning);
    const auto* given = std::get_if<QuantizedTensor>(&tensor);
    if (given == nullptr || given->format != format) original = tensor;
    return std::move(operand.tensor);
  };
  prepared.a = take(operands.a, config.design.a, "a", entry.a.source, prepared.a_original);
  prepared.b = take(operands.b, config.design.b, "b", entry.b.source, prepared.b_original);
  return prepared;
}

void with_context(const TraceGemm& entry, const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with(entry.where + ":")) throw;
    throw InputError("{}: {}: {}", entry.where, entry.name, error.what());
  }
}

}  // namespace mxtc
