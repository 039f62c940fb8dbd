// Whole GEMMs. They use the threads of the current oneTBB arena; no bit depends on how many.
#pragma once

#include "numerics/gemm.h"

namespace mxtc {

// Every output through the reference stages.
FloatTensor reference_gemm(const Gemm& gemm);

// The reference's bits, from vector kernels.
FloatTensor fast_gemm(const Gemm& gemm);

}  // namespace mxtc
