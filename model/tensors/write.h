// Writing tensors. A failure leaves any old file as it was.
#pragma once

#include "io/file.h"
#include "tensors/swizzle.h"

namespace mxtc {

void write_npy(const Path& path, const FloatTensor& tensor);
// The native quantized file.
void write_quantized(const Path& path, const QuantizedTensor& tensor,
                     ScaleLayout layout = ScaleLayout::plain);

// Throws if the name of `path` promises another kind of tensor file than `extension`.
void require_extension(const Path& path, std::string_view extension);

}  // namespace mxtc
