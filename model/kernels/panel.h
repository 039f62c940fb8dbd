// A stretch along K of up to `width` rows of one operand, packed for the kernels.
#pragma once

#include "kernels/scheme.h"
#include "numerics/gemm.h"

namespace mxtc::kernels {

// Memory that is kept from one use to the next.
template <class T>
class Scratch {
 public:
  // Loses the contents if it has to grow.
  T* reserve(size_t size) {
    if (size > buffer_.size()) buffer_ = Buffer<T>(size);
    return buffer_.data();
  }
  T* data() { return buffer_.data(); }
  const T* data() const { return buffer_.data(); }

 private:
  Buffer<T> buffer_;
};

enum class Side : uint8_t { a, b };

// Every array is [position along K][row], so that a vector holds one position of many rows. Only
// the forms that some tile asks for are packed.
struct Panel {
  enum Form : unsigned {
    as_codes = 1,
    as_integers = 2,
    as_float_scales = 4,
    as_double_scales = 8,
    as_floats = 16,
    as_doubles = 32,
    as_exponents = 64,
    as_interleaved_integers = 128,
  };

  // Moves to the `count` elements from `from`, which are whole steps and start a block.
  void select(const MatrixView& source, int64_t from, int count) {
    rows = source;
    first = from;
    length = count;
    packed = 0;
  }
  void pack(const Scheme& scheme, Side side, unsigned forms);

  MatrixView rows;
  int64_t first = 0;
  int length = 0;
  unsigned packed = 0;

  Scratch<int32_t> codes;        // four to a lane
  Scratch<int32_t> scale_codes;  // likewise
  // Four bytes or two words to a lane. B's bytes are biased to be unsigned, and A's corrections,
  // one for each segment, take the bias out of a sum.
  Scratch<int32_t> integers;
  Scratch<int32_t> corrections;
  // B's integers, with each vector's rows so ordered that InterleaveLower takes the first half.
  Scratch<int32_t> interleaved_integers;
  Scratch<float> float_scales;  // times the worth of an integer's last bit
  Scratch<double> double_scales;
  Scratch<float> floats;  // elements times their scales
  Scratch<double> doubles;
  // Four bytes to a lane: 0 for a zero, and otherwise at least `nonzero_exponent`. With the block's
  // scale exponent, such a byte makes the operand's share of a term's exponent.
  Scratch<int32_t> exponents;
  Scratch<int32_t> scale_exponents;
};

constexpr int nonzero_exponent = 64;
// So low that a term with it never decides the alignment.
constexpr int dropped_exponent = -10000;

}  // namespace mxtc::kernels
