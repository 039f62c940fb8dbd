#include "kernels/quantize.h"

namespace mxtc {

Quantized quantize(const FloatTensor& x, const Format& format, const QuantizeRules& rules) {
  return reference_quantize(x, format, rules);
}

FloatTensor dequantize(const QuantizedTensor& tensor) { return reference_dequantize(tensor); }

}  // namespace mxtc
