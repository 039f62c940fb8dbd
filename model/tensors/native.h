// The native quantized file: an .npz of codes, scales, tensor_scale and format.
#pragma once

#include "tensors/catalog.h"

namespace mxtc {

// The name of the one tensor that it lists.
constexpr std::string_view native_tensor_name = "codes";

bool is_native(const Arrays& arrays);
Catalog native_catalog(const Arrays& arrays);

}  // namespace mxtc
