// Seeded random designs and operands for property tests.
#pragma once

#include <initializer_list>
#include <random>

#include "numerics/design.h"
#include "numerics/tensor.h"

namespace mxtc::test {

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

enum class Data : uint8_t {
  ordinary,    // any finite codes, under scales near 1
  sparse,      // mostly zeros, with whole blocks of them
  cancelling,  // pairs of lanes that differ only in sign, or not at all
  extreme,     // scales from the whole range
  specials,    // a few NaNs and infinities
};

Format random_format(Random& random);
// Any legal design.
Design random_design(Random& random);
Data random_data(Random& random);
QuantizedTensor random_operand(Random& random, const Format& format, const Shape& shape, Data data);
FloatTensor random_floats(Random& random, const Shape& shape, Data data);

}  // namespace mxtc::test
