// The one way from Python into long-running C++.
#pragma once

#include <functional>
#include <optional>

namespace mxtc::python {

// Runs `work` without the GIL, on at most `threads` threads (absent: one for each core).
void run_natively(std::optional<int> threads, const std::function<void()>& work);

}  // namespace mxtc::python
