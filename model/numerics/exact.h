// A number that arithmetic never rounds unless asked: significand * 2^exponent.
//
//   const Exact sum = Exact(3, 100) + Exact(1, -100);
//   sum.rounded(98, Rounding::to_odd);  // 13 * 2^98
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>

#include "numerics/integer.h"
#include "numerics/rounding.h"

namespace mxtc {

// A significand is narrow when it fits one machine word, which is all that this header works on.
// Those of up to 126 bits are held inline too, and wide ones go to GMP.
class Exact {
 public:
  static constexpr int inline_bits = 126;

  Exact() = default;
  // `significand` has at most 126 bits besides its sign.
  Exact(Int128 significand, int exponent)
      : low_(static_cast<int64_t>(significand)),
        high_(static_cast<int64_t>(significand >> 64)),
        exponent_(exponent) {}
  explicit Exact(double finite);
  // The two's complement number in the low `bits` of little-endian `words`, times 2^exponent.
  static Exact from_words(std::span<const uint32_t> words, int bits, int exponent);

  bool is_zero() const { return (low_ | high_) == 0; }
  bool is_negative() const { return high_ < 0; }
  // floor(log2 |value|) of a non-zero value.
  int floor_log2() const {
    const int length = is_narrow() ? std::bit_width<uint64_t>(std::abs(low_)) : long_length();
    return length - 1 + exponent_;
  }
  // The exponent of the lowest set bit of a non-zero value. A wide significand is odd.
  int last_bit() const { return exponent_ + trailing_zeros(small()); }

  // The value times 2^shift.
  Exact scaled(int shift) const {
    Exact result = *this;
    result.exponent_ += shift;
    return result;
  }
  Exact abs() const { return is_negative() ? -*this : *this; }

  // The multiple of 2^exponent that `mode` picks.
  Exact rounded(int exponent, Rounding mode) const {
    if (!is_narrow()) [[unlikely]]
      return long_rounded(exponent, mode);
    const int last = std::max(exponent, exponent_);
    return {shift_right(low_, last - exponent_, mode), last};
  }
  // The same as a count of 2^exponent, for a caller who knows that the count is below 2^62.
  int64_t count_of(int exponent, Rounding mode = Rounding::toward_zero) const {
    if (!is_narrow()) [[unlikely]]
      return long_count_of(exponent, mode);
    const int last = std::max(exponent, exponent_);
    // Only a zero can be shifted further than a word.
    return shift_right(low_, last - exponent_, mode) << ((last - exponent) & 63);
  }

  // The quotient to at least 64 bits, rounded to odd, so that rounding it again is one rounding.
  Exact divided_by(const Exact& divisor) const;

  Exact operator-() const { return wide_ ? wide_negated() : Exact(-small(), exponent_); }
  friend Exact operator+(const Exact& a, const Exact& b) {
    if (!a.is_narrow() || !b.is_narrow() || std::abs(a.exponent_ - b.exponent_) > 61) [[unlikely]] {
      return long_sum(a, b);
    }
    // A zero's exponent means nothing, and must not lengthen the other significand.
    const int least = a.low_ == 0   ? b.exponent_
                      : b.low_ == 0 ? a.exponent_
                                    : std::min(a.exponent_, b.exponent_);
    return {a.on_grid(least) + b.on_grid(least), least};
  }
  friend Exact operator-(const Exact& a, const Exact& b) { return a + -b; }
  friend Exact operator*(const Exact& a, const Exact& b) {
    if (!a.is_narrow() || !b.is_narrow()) [[unlikely]]
      return long_product(a, b);
    return {Int128{a.low_} * b.low_, a.exponent_ + b.exponent_};
  }
  Exact& operator+=(const Exact& other) { return *this = *this + other; }

  friend bool operator==(const Exact& a, const Exact& b) { return (a - b).is_zero(); }
  friend std::strong_ordering operator<=>(const Exact& a, const Exact& b) {
    return (a - b).small() <=> 0;
  }

  // The low bits, in two's complement, of value / 2^exponent, which must be a whole number.
  void to_words(int exponent, std::span<uint32_t> words) const;
  // The nearest double, ties to even.
  double to_double() const;
  // Every digit, as a C hexadecimal floating-point literal.
  std::string to_hex() const;

 private:
  struct Wide;

  // A shared pointer of one word, with all but the test for null out of line.
  class WidePointer {
   public:
    WidePointer() = default;
    explicit WidePointer(Wide value);
    WidePointer(const WidePointer& other) : shared_(other ? share(other.shared_.get()) : nullptr) {}
    WidePointer(WidePointer&&) = default;
    WidePointer& operator=(const WidePointer& other) { return *this = WidePointer(other); }
    WidePointer& operator=(WidePointer&&) = default;

    explicit operator bool() const { return shared_ != nullptr; }
    const Wide* operator->() const;

   private:
    struct Shared;
    struct Release {
      void operator()(Shared* shared) const;
    };
    static Shared* share(Shared* shared);

    std::unique_ptr<Shared, Release> shared_;
  };

  Int128 small() const { return Int128{high_} << 64 | static_cast<uint64_t>(low_); }
  bool is_narrow() const { return high_ == low_ >> 63 && low_ != INT64_MIN; }
  Int128 on_grid(int exponent) const {
    return Int128{low_} * (int64_t{1} << ((exponent_ - exponent) & 63));
  }

  int long_length() const;
  Exact long_rounded(int exponent, Rounding mode) const;
  int64_t long_count_of(int exponent, Rounding mode) const;
  static Exact long_sum(const Exact& a, const Exact& b);
  static Exact long_product(const Exact& a, const Exact& b);
  Wide widened() const;
  Exact wide_negated() const;
  static Exact narrowed(Wide value, int exponent);

  // The significand, or with wide_ set an odd stand-in of its sign that is not narrow. As one
  // Int128 it would be stored in halves and loaded whole, which stalls the processor.
  int64_t low_ = 0;
  int64_t high_ = 0;
  int exponent_ = 0;
  WidePointer wide_;
};

}  // namespace mxtc
