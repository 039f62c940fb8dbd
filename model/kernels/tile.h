// One tile of outputs, from its start through the steps of K to its finish.
#pragma once

#include "kernels/accumulators.h"
#include "kernels/outputs.h"
#include "kernels/sums.h"

namespace mxtc::kernels {

// Keeps its memory from one use to the next.
class Tile {
 public:
  // Chooses the method and loads c. `scheme` must outlive the tile's finish.
  void start(const Scheme& scheme, const Patch& patch, const PanelRanges& a, const PanelRanges& b);
  // Runs the steps that the panels have selected.
  void advance(Panel& a, Panel& b);
  void finish();

  GemmPath path() const { return method_.path; }
  int64_t outputs() const { return patch_.a.rows * patch_.b.rows; }

 private:
  int rows() const { return static_cast<int>(patch_.a.rows); }
  int count() const { return rows() * scheme_->simd.width; }
  // The fused path accumulates in the outer sum itself unless it promotes.
  bool has_float_accumulators() const {
    return path() == GemmPath::fused_floats ||
           (path() == GemmPath::fused && scheme_->design.promotes());
  }
  unsigned forms() const;
  void start_accumulators();
  void mark_nans(uint32_t rows, uint32_t columns);
  void run(Stretch stretch);
  int run_plainly(const Stretch& stretch);
  void run_steps(const Stretch& stretch);
  void add_terms(const Stretch& step, const double* units, const Numbers& sums) const;
  void store();
  void promote_accumulators();

  const Scheme* scheme_ = nullptr;
  Patch patch_;
  Method method_;
  // The FP32 sum of a design that promotes. Other designs promote once, at the end, to a sum that
  // starts as zero, or as a special that is already known to reach the result.
  Scratch<float> outer_;
  Scratch<float> floats_;  // the fused paths' accumulators
  Scratch<double> doubles_;
  Numbers accumulators_;  // the other paths', in `doubles_`
};

}  // namespace mxtc::kernels
