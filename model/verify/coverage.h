// Functional coverage: which of a design's bins a run of steps has hit.
//
//   Coverage coverage(design);
//   coverage.sample(step, stimulus.stages(), stimulus.after());
//   for (const std::string& name : coverage.empty_bins()) ...
#pragma once

#include "verify/cover_plan.h"
#include "verify/test_step.h"

namespace mxtc {

class Coverage {
 public:
  explicit Coverage(const Design& design);

  // `values` and `after` are the reference's for `step`, which belongs to sum number `output`. A
  // stage whose bins are all hit is no longer looked at, so sampling soon costs next to nothing.
  void sample(const TestStep& step, const Step& values, const DotState& after, int output = 0);

  int bins() const;
  int bins_hit() const;
  // Such as "align_shift[14]" and "rounding[negative, tie at odd]".
  std::vector<std::string> empty_bins() const;
  // Those that have bins in this design.
  std::vector<const CoverPoint*> points() const;

 private:
  bool open(Point first, Point last);
  void hit(Point point, int number = 0) { plan_[point].hit(number); }
  void hit_if(bool happened, Point point, int number = 0) {
    if (happened) hit(point, number);
  }
  void sample_operands(const TestStep& step, const Step& values);
  void sample_specials(const TestStep& step, const Step& values);
  void sample_tree(const Exact& old, const Step& values);
  void sample_addition(const Exact& old, const Step& values);
  void sample_store(const Number& old, const Step& values);
  void sample_finish(const TestStep& step, const Step& values, const DotState& after);

  Stages stages_;
  Reach reach_;
  CoverPlan plan_;
  std::vector<int64_t> sum_steps_;  // so far, for each output
};

}  // namespace mxtc
