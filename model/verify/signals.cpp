#include "verify/signals.h"

#include <array>

#include "io/text.h"
#include "numerics/error.h"

namespace mxtc {
namespace {

using Value = std::optional<Exact>;

Value when(bool defined, Exact value) { return defined ? Value(std::move(value)) : std::nullopt; }
Exact whole(int value) { return {value, 0}; }
Exact flag(bool set) { return whole(set ? 1 : 0); }

Value sign(const Product& product) {
  return when(product.significand != 0, flag(product.significand < 0));
}
Value exponent(const Product& product) {
  return when(product.significand != 0, whole(product.exponent));
}
Value significand(const Product& product) {
  return when(product.special == Special::none, whole(std::abs(product.significand)));
}
Value zero(const Product& product) {
  return when(product.special == Special::none, flag(product.significand == 0));
}
Value nan(const Product& product) { return flag(product.special == Special::nan); }
// A NaN is both infinities.
template <Special infinity>
Value holds(const Product& product) {
  return flag((product.special | infinity) == product.special);
}

template <Value (*part)(const Product&)>
constexpr Signal of_scales(const char* name) {
  return {"scale_decoder", name, Signal::Extent::blocks,
          [](const Stages&, const Step& step, int block) { return part(step.scales[block]); }};
}

template <Value (*part)(const Product&)>
constexpr Signal of_products(const char* name) {
  return {"multiplier_array", name, Signal::Extent::lanes,
          [](const Stages&, const Step& step, int lane) { return part(step.products[lane]); }};
}

using enum Signal::Extent;

constexpr auto all_signals = std::to_array<Signal>({
    of_scales<significand>("scale_significands"),
    of_scales<exponent>("scale_exponents"),
    of_scales<zero>("scale_zeros"),
    of_scales<nan>("scale_nans"),
    of_products<sign>("product_signs"),
    of_products<significand>("product_significands"),
    of_products<exponent>("product_exponents"),
    of_products<zero>("product_zeros"),
    of_products<holds<Special::plus_infinity>>("plus_infinities"),
    of_products<holds<Special::minus_infinity>>("minus_infinities"),
    {"multiplier_array", "products", lanes,
     [](const Stages& stages, const Step& step, int lane) {
       const Number product = stages.product_value(step.products[lane]);
       return when(product.is_finite(), product.value);
     }},
    {"adder_tree", "tree_special", one,
     [](const Stages&, const Step& step, int) {
       return Value(whole(static_cast<int>(step.special)));
     }},
    {"adder_tree", "terms", terms,
     [](const Stages&, const Step& step, int i) {
       return when(step.sum.is_finite(), step.terms[i].value);
     }},
    {"adder_tree", "align_exponent", one,
     [](const Stages&, const Step& step, int) {
       return when(step.sum.is_finite() && step.align_exponent,
                   whole(step.align_exponent.value_or(0)));
     }},
    {"adder_tree", "aligned_terms", terms,
     [](const Stages& stages, const Step& step, int i) {
       return when(step.sum.is_finite(), stages.cut(step.terms[i].value, step));
     }},
    {"adder_tree", "tree_sum", one,
     [](const Stages&, const Step& step, int) {
       return when(step.sum.is_finite(), step.tree_sum);
     }},
    {"accumulator", "total", one,
     [](const Stages&, const Step& step, int) {
       return when(step.sum.is_finite(), step.sum.value);
     }},
    {"accumulator", "rounded", one,
     [](const Stages&, const Step& step, int) {
       return when(step.stored.is_finite(), step.stored.value);
     }},
});

}  // namespace

int Signal::count(const Design& design) const {
  switch (extent) {
    case blocks: return design.blocks_per_step();
    case lanes: return design.datapath.lanes;
    case terms: return design.terms_per_step();
    case one: break;
  }
  return 1;
}

std::span<const Signal> signals() { return all_signals; }

const Signal& find_signal(std::string_view name) {
  for (const Signal& signal : all_signals) {
    if (signal.name == name) return signal;
  }
  std::vector<std::string_view> names;
  names.reserve(std::size(all_signals));
  for (const Signal& signal : all_signals) names.emplace_back(signal.name);
  throw InputError("there is no signal '{}'; the nearest is '{}'", name, nearest_word(name, names));
}

}  // namespace mxtc
