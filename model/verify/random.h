// Seeded choices. The standard fixes the engine's sequence, so a seed means the same everywhere.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace mxtc {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int odds) { return between(1, odds) == 1; }
  uint64_t bits() { return engine_(); }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mxtc
