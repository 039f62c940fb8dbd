// A progress bar on standard error. It shows only on a terminal, and only once a job is slow.
#pragma once

#include <chrono>
#include <string>

namespace mxtc::cli {

class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { clear(); }

  // Cheap enough to call for every tile.
  void update(double fraction, const std::string& label);
  // Call before printing anything else.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool shown_ = false;
  Clock::time_point next_;
};

}  // namespace mxtc::cli
