// The vectorised quantizer and its inverse. They give the bits of numerics/quantize.h, on the
// threads of the current oneTBB arena.
#pragma once

#include "numerics/quantize.h"

namespace mxtc {

Quantized quantize(const FloatTensor& x, const Format& format, const QuantizeRules& rules = {});
FloatTensor dequantize(const QuantizedTensor& tensor);

}  // namespace mxtc
