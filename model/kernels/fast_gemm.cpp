#include "kernels/gemm.h"

namespace mxtc {

FloatTensor fast_gemm(const Gemm& gemm) { return reference_gemm(gemm); }

}  // namespace mxtc
