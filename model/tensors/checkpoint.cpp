#include "tensors/checkpoint.h"

#include <algorithm>
#include <utility>

namespace mxtc {
namespace {

using Kind = Dtype::Kind;
using Declared = std::function<std::string()>;

struct Convention {
  std::string_view elements;
  std::string_view scales;
};

// The endings that follow a logical name. The last convention fits every name.
constexpr std::array<Convention, 4> conventions{
    {{".blocks", ".scales"}, {"_blocks", "_scales"}, {"_packed", "_scale"}, {"", "_scale"}}};
// Parts of other quantization schemes, without which the elements would be misread.
constexpr std::array<std::string_view, 3> foreign_parts{"_scale_inv", "_zero_point", ".absmax"};

const Convention& convention_of(std::string_view name) {
  return *std::find_if(conventions.begin(), conventions.end(),
                       [&](const Convention& each) { return name.ends_with(each.elements); });
}

std::string describe_array(const Array& array) {
  return fmt::format("'{}' ({} {})", array.name, array.dtype.name, to_string(array.shape));
}

// The block length that explains the number of scales: the usual one unless only another does.
int block_length(const QuantizedArrays& parts, ScaleType type) {
  const int usual = type == ScaleType::e4m3 ? 16 : 32;
  if (parts.layout == ScaleLayout::swizzled || parts.elements.dtype.is_byte()) return usual;
  for (const int block : {usual, 32, 16, 64, 128, 8}) {
    if (ceil_div(row_length(parts.shape), block) == row_length(parts.scales->shape)) return block;
  }
  return usual;
}

// Nothing in the arrays tells E2M3 from E3M2.
StoredTensor describe_fp6(const QuantizedArrays& parts, const std::string& declared) {
  if (const auto format = find_format("mx" + declared); format && format->element.bits() == 6) {
    return parts.describe(*format);
  }
  return parts.describe("mxfp6, as configured", [](const Format& assumed) {
    if (assumed.element != e2m3 && assumed.element != e3m2) {
      throw InputError(
          "it is FP6, and no config.json beside it says which kind; use --config mxfp6_e2m3 or "
          "--config mxfp6_e3m2");
    }
    return Format{assumed.element};
  });
}

// Bytes hold packed codes, whose width shows in the number of bytes to a scale.
StoredTensor describe_packed(QuantizedArrays parts, ScaleType scale, const Declared& declared) {
  if (parts.shape.size() >= 2 && parts.elements.name.ends_with("blocks")) {
    const int64_t block_bytes = parts.shape.back();
    parts.shape.pop_back();
    parts.shape.back() *= block_bytes;
  }
  if (parts.shape.empty()) throw InputError("packed elements need at least one axis");
  const int64_t row_bytes = parts.shape.back();
  const int64_t scales = row_length(parts.scales->shape);
  const bool plain_mx = scale == ScaleType::e8m0 && parts.layout == ScaleLayout::plain;
  if (plain_mx && row_bytes > 0 && row_bytes % 24 == 0 && row_bytes / 24 == scales) {
    parts.stored_bits = 6;
    parts.shape.back() = row_bytes / 3 * 4;
    return describe_fp6(parts, declared ? declared() : "");
  }
  if (plain_mx && parts.elements.dtype.kind == Kind::integer && ceil_div(row_bytes, 16) != scales) {
    return parts.describe(Format{ElementType::integer(8)});
  }
  parts.stored_bits = 4;
  parts.shape.back() = 2 * row_bytes;
  return parts.describe(Format{e2m1, block_length(parts, scale), scale});
}

StoredTensor describe_scaled(QuantizedArrays parts, const Declared& declared) {
  const Dtype& elements = parts.elements.dtype;
  parts.shape = parts.elements.shape;
  parts.stored_bits = elements.bits;
  if (elements.kind == Kind::element && elements.bits == 8 &&
      (!parts.scales || (parts.scales->dtype.is_float() && !parts.factor))) {
    if (parts.scales) parts.factor = {*std::exchange(parts.scales, std::nullopt)};
    return parts.describe(Format{elements.element, 0, ScaleType::none});
  }
  const Dtype scales = parts.scales ? parts.scales->dtype : Dtype{};
  const bool e4m3_scales = scales.kind == Kind::element && scales.element == e4m3;
  if (!(elements.is_byte() || elements.kind == Kind::element) ||
      !(e4m3_scales || scales.kind == Kind::e8m0 || scales.name == "u8")) {
    return unsupported_tensor(
        parts.elements, fmt::format("{} scaled by {} is not an MX, NVFP4 or FP8 tensor",
                                    describe_array(parts.elements),
                                    parts.scales ? describe_array(*parts.scales) : "nothing"));
  }
  // Only NVFP4 has a factor as well, and its scales are sometimes saved as plain bytes.
  const ScaleType scale =
      e4m3_scales || (scales.name == "u8" && parts.factor) ? ScaleType::e4m3 : ScaleType::e8m0;
  if (elements.is_byte()) return describe_packed(parts, scale, declared);
  return parts.describe(Format{elements.element, block_length(parts, scale), scale});
}

// Quark's `mx` type: each block is a signed exponent, then 16 bytes of paired FP4 codes.
StoredTensor describe_interleaved(const Array& array) {
  constexpr int block_bytes = 17;
  if (row_length(array.shape) % block_bytes != 0) {
    throw InputError("{} is not made of Quark's 17-byte blocks", describe_array(array));
  }
  Shape shape = array.shape;
  shape.back() = shape.back() / block_bytes * 32;
  return {shape, "mxfp4", array.bytes(), [array](const Format&, const RowRange& rows) {
            const Bytes blocks = read_bytes(array, rows);
            QuantizedTensor tensor;
            tensor.scales = Bytes(blocks.size() / block_bytes);
            Bytes packed(tensor.scales.size() * 16);
            for (size_t i = 0; i < tensor.scales.size(); ++i) {
              const auto exponent = static_cast<int8_t>(blocks[i * block_bytes]);
              tensor.scales[i] = exponent + 127;  // -128 becomes NaN
              std::copy_n(&blocks[i * block_bytes + 1], 16, &packed[i * 16]);
            }
            tensor.codes = unpacked(packed, 4);
            return tensor;
          }};
}

// Bytes with no scales are integers, unless their name shows that they are packed weights.
bool is_named_as_packed(const Array& array) {
  return array.dtype.name == "u8" &&
         (logical_name(array.name) != array.name || array.name.ends_with(".weight"));
}

StoredTensor describe_quantized(const QuantizedArrays& parts, const Declared& declared) {
  parts.require_readable();
  if (parts.scales || !is_named_as_packed(parts.elements)) return describe_scaled(parts, declared);
  if (declared && declared() == "mx") return describe_interleaved(parts.elements);
  const std::string& name = parts.elements.name;
  throw InputError("it holds packed codes, but their scales, '{}{}', are missing",
                   logical_name(name), convention_of(name).scales);
}

class Joiner {
 public:
  Joiner(const Arrays& arrays, const Declared& declared) : arrays_(arrays), declared_(declared) {}

  Catalog join() {
    // A name sorts before those of its scales, so parts are claimed before their turn comes.
    for (const auto& [name, array] : arrays_) {
      if (catalog_.contains(name)) continue;
      if (array.dtype.is_float()) {
        catalog_[name] = plain_entry(array);
      } else {
        add_tensor(array);
      }
    }
    return std::move(catalog_);
  }

 private:
  std::optional<Array> claim(const std::string& base, std::string_view ending) {
    const auto found = arrays_.find(base + std::string(ending));
    if (found == arrays_.end()) return std::nullopt;
    catalog_[found->first] = {plain_entry(found->second).describe, false};
    return found->second;
  }

  void add_tensor(const Array& array) {
    const std::string base = logical_name(array.name);
    QuantizedArrays parts;
    parts.elements = array;
    parts.scales = claim(base, convention_of(array.name).scales);
    if (const auto factor = claim(base, "_scale_2")) parts.factor = {*factor, false};
    if (const auto divisor = claim(base, "_global_scale")) parts.factor = {*divisor, true};
    for (const std::string_view ending : foreign_parts) {
      if (const auto part = claim(base, ending)) {
        const std::string cause = fmt::format(
            "its quantization scheme, which needs {}, is not supported", describe_array(*part));
        catalog_[array.name] = {[=](ScaleLayout) { return unsupported_tensor(array, cause); }};
        return;
      }
    }
    const bool fp8 = array.dtype.kind == Kind::element && array.dtype.bits == 8;
    if (!parts.scales && !fp8 && !is_named_as_packed(array)) {
      catalog_[array.name] = plain_entry(array);
      return;
    }
    const auto describe = [parts, declared = declared_](ScaleLayout layout) {
      QuantizedArrays laid_out = parts;
      laid_out.layout = layout;
      return describe_quantized(laid_out, declared);
    };
    // The stored name works too, and is the only one if another array has the logical name.
    const bool renamed = !arrays_.contains(base);
    catalog_[array.name] = {describe, !renamed};
    if (renamed) catalog_[base] = {describe};
  }

  const Arrays& arrays_;
  const Declared& declared_;
  Catalog catalog_;
};

}  // namespace

std::string logical_name(const std::string& array_name) {
  return array_name.substr(0, array_name.size() - convention_of(array_name).elements.size());
}

Catalog checkpoint_catalog(const Arrays& arrays, const Declared& declared) {
  return Joiner(arrays, declared).join();
}

}  // namespace mxtc
