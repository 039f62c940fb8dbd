// Follows the steps that enter a dot unit, and judges its results, which leave in the same order.
#pragma once

#include <deque>

#include "verify/coverage.h"
#include "verify/test_vector.h"

namespace mxtc {

class Scoreboard {
 public:
  explicit Scoreboard(const Design& design);

  // A sum begins with the step after a `last` one, and only then is `c` read.
  void expect(const TestStep& codes, uint32_t c, bool last);
  // Empty if `d` is the oldest pending result; otherwise a report with a replay line.
  std::string check(uint32_t d, Leniency leniency);
  // Forgets every sum in flight, as a reset does.
  void flush();

  int64_t pending() const { return std::ssize(pending_); }
  const Coverage& coverage() const { return coverage_; }

 private:
  VectorShape shape_;
  VectorModel model_;
  Coverage coverage_;
  TestVector open_;
  std::deque<TestVector> pending_;
};

}  // namespace mxtc
