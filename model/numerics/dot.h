// The reference dot product: the golden model of one output.
//
//   ReferenceDot dot(design);
//   const float d = dot.output(gemm.a(0), i, gemm.b(0), j, gemm.c(0).at(i, j));
#pragma once

#include <functional>
#include <vector>

#include "numerics/gemm.h"
#include "numerics/stages.h"
#include "numerics/state.h"

namespace mxtc {

// Cuts the rows of one operand into steps. Lanes past K are zero, and blocks past K have scale 1.
class StepSlicer {
 public:
  struct Slice {
    const uint8_t* codes;
    const uint8_t* scales;
  };

  explicit StepSlicer(const Design& design);
  // Valid until the next call.
  Slice slice(const MatrixView& matrix, int64_t row, int64_t step);

 private:
  Format format_;
  std::vector<uint8_t> codes_;
  std::vector<uint8_t> scales_;
};

// What an observer is shown after each step and its promotion.
struct StepView {
  int64_t index;
  const StepOperands& operands;
  const DotState& before;
  const Step& step;
  const DotState& after;
};

// Holds scratch space, so each thread needs its own.
class ReferenceDot {
 public:
  using Observer = std::function<void(const StepView&)>;

  explicit ReferenceDot(const Design& design);

  // Row `i` of `a` times row `j` of `b`, plus c, with tensor factors and the output format.
  float output(const MatrixView& a, int64_t i, const MatrixView& b, int64_t j, float c,
               const Observer& observer = {});
  const Stages& stages() const { return stages_; }

 private:
  Stages stages_;
  Step step_;
  StepSlicer a_slicer_;
  StepSlicer b_slicer_;
};

}  // namespace mxtc
