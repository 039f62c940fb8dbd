#include <tbb/parallel_for.h>

#include "kernels/gemm.h"
#include "numerics/dot.h"

namespace mxtc {

FloatTensor reference_gemm(const Gemm& gemm) {
  FloatTensor d = gemm.allocate_output();
  using Range = tbb::blocked_range<int64_t>;
  tbb::parallel_for(Range(0, std::ssize(d.values)), [&](const Range& outputs) {
    ReferenceDot dot(gemm.design());
    for (int64_t at = outputs.begin(); at < outputs.end(); ++at) {
      const int64_t batch = at / gemm.n() / gemm.m();
      const int64_t i = at / gemm.n() % gemm.m();
      const int64_t j = at % gemm.n();
      d.values[at] = dot.output(gemm.a(batch), i, gemm.b(batch), j, gemm.c(batch).at(i, j));
    }
  });
  return d;
}

}  // namespace mxtc
