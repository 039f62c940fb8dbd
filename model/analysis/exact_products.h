// The products that results are judged against.
#pragma once

#include "analysis/sample.h"

namespace mxtc {

// A * B^T at the sample's outputs, as if summed in twice double precision. All the outputs of a
// GEMM that would otherwise be sampled are summed in double precision, to be quick.
std::vector<double> exact_products(const ExactRows& a, const ExactRows& b,
                                   const OutputSample& sample);

}  // namespace mxtc
