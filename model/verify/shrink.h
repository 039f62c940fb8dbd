// Reduces a failing step to one that a person can work through.
#pragma once

#include <functional>

#include "verify/test_step.h"

namespace mxtc {

// Clears lanes, state, scales and single bits of codes for as long as `fails` stays true. Each
// trial loads its state, so a step that fails only when it `continues` comes back as it was.
TestStep shrink(const Design& design, TestStep step,
                const std::function<bool(const TestStep&)>& fails);

}  // namespace mxtc
