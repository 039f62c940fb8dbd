#include "tensors/write.h"

#include "io/text.h"
#include "numerics/error.h"
#include "tensors/npy.h"
#include "tensors/npz.h"

namespace mxtc {
namespace {

// NumPy's unicode string, of ASCII text.
struct NumpyString {
  explicit NumpyString(std::string_view text)
      : descr(fmt::format("<U{}", text.size())), letters(text.begin(), text.end()) {}

  NpzMember member(std::string name) const {
    const auto* bytes = reinterpret_cast<const char*>(letters.data());
    return {std::move(name), descr, {}, {bytes, letters.size() * sizeof(char32_t)}};
  }

  std::string descr;
  std::u32string letters;
};

}  // namespace

void write_npy(const Path& path, const FloatTensor& tensor) {
  OutputFile file(path);
  file.write(npy_header("<f4", tensor.shape));
  file.write(raw_bytes(tensor.values));
  file.commit();
}

void write_quantized(const Path& path, const QuantizedTensor& tensor, ScaleLayout layout) {
  const ScaleGrid grid(tensor.shape, tensor.format);
  const bool swizzled = layout == ScaleLayout::swizzled;
  if (swizzled && !tensor.format.has_scales()) {
    throw InputError("{} has no block scales to swizzle", to_string(tensor.format));
  }
  const Bytes scales = swizzled ? swizzle_scales(tensor.scales, grid) : tensor.scales;
  const NumpyString format(to_string(tensor.format));
  const NumpyString layout_name("swizzled");

  std::vector<NpzMember> members{{"codes", "|u1", tensor.shape, raw_bytes(tensor.codes)}};
  if (tensor.format.has_scales()) {
    members.push_back({"scales", "|u1", swizzled ? grid.swizzled_shape() : grid.plain_shape(),
                       raw_bytes(scales)});
  }
  if (tensor.factor_per_row || !tensor.factors.empty()) {
    Shape rows = grid.plain_shape();
    rows.resize(tensor.factor_per_row ? rows.size() - 1 : 0);
    members.push_back({"tensor_scale", "<f4", rows, raw_bytes(tensor.factors)});
  }
  members.push_back(format.member("format"));
  if (swizzled) members.push_back(layout_name.member("scale_layout"));
  write_npz(path, members);
}

void require_extension(const Path& path, std::string_view extension) {
  const std::string given = lowercase(path.extension().string());
  for (const std::string_view other : {".npy", ".npz", ".safetensors", ".gguf", ".pt"}) {
    if (given == other && given != extension) {
      throw InputError("{} would hold a {} file; give it that ending", path.string(), extension);
    }
  }
}

}  // namespace mxtc
