// Seeded random designs and operands for property tests.
#pragma once

#include "numerics/design.h"
#include "numerics/tensor.h"
#include "verify/random.h"

namespace mxtc::test {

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
