// A number that arithmetic never rounds unless asked: significand * 2^exponent.
//
//   const Exact sum = Exact(3, 100) + Exact(1, -100);
//   sum.rounded(98, Rounding::to_odd);  // 13 * 2^98
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "numerics/integer.h"
#include "numerics/rounding.h"

namespace mxtc {

// Significands of up to 126 bits are held inline; longer ones go to GMP.
class Exact {
 public:
  static constexpr int inline_bits = 126;

  Exact() = default;
  // `significand` has at most 126 bits besides its sign.
  Exact(Int128 significand, int exponent) : small_(significand), exponent_(exponent) {}
  explicit Exact(double finite);
  // The two's complement number in the low `bits` of little-endian `words`, times 2^exponent.
  static Exact from_words(std::span<const uint32_t> words, int bits, int exponent);

  bool is_zero() const { return small_ == 0; }
  bool is_negative() const { return small_ < 0; }
  // floor(log2 |value|) of a non-zero value.
  int floor_log2() const { return (wide_ ? wide_length() : length()) - 1 + exponent_; }
  // The exponent of the lowest set bit of a non-zero value. A wide significand is odd.
  int last_bit() const { return exponent_ + trailing_zeros(small_); }

  // The value times 2^shift.
  Exact scaled(int shift) const {
    Exact result = *this;
    result.exponent_ += shift;
    return result;
  }
  Exact abs() const { return is_negative() ? -*this : *this; }

  // The multiple of 2^exponent that `mode` picks.
  Exact rounded(int exponent, Rounding mode) const {
    if (exponent <= exponent_) return *this;
    if (wide_) [[unlikely]]
      return wide_rounded(exponent, mode);
    const int shift = exponent - exponent_;
    const auto narrow = static_cast<int64_t>(small_);
    const bool fits = narrow == small_ && narrow != INT64_MIN;
    return {fits ? shift_right(narrow, shift, mode) : shift_right(small_, shift, mode), exponent};
  }
  // The same as a count of 2^exponent, for a caller who knows that it and the significand are below
  // 2^62.
  int64_t count_of(int exponent, Rounding mode) const {
    const int shift = exponent - exponent_;
    return shift_right(static_cast<int64_t>(small_) << std::clamp(-shift, 0, 63),
                       std::max(shift, 0), mode);
  }

  // The quotient to at least 64 bits, rounded to odd, so that rounding it again is one rounding.
  Exact divided_by(const Exact& divisor) const;

  Exact operator-() const { return wide_ ? wide_negated() : Exact(-small_, exponent_); }
  friend Exact operator+(const Exact& a, const Exact& b) {
    if (a.is_zero()) return b;
    if (b.is_zero()) return a;
    const Exact& high = a.exponent_ >= b.exponent_ ? a : b;
    const Exact& low = a.exponent_ >= b.exponent_ ? b : a;
    const int shift = high.exponent_ - low.exponent_;
    if (a.wide_ || b.wide_ || high.length() + shift >= inline_bits || low.length() >= inline_bits) {
      return wide_sum(high, low);
    }
    return {(high.small_ << shift) + low.small_, low.exponent_};
  }
  friend Exact operator-(const Exact& a, const Exact& b) { return a + -b; }
  friend Exact operator*(const Exact& a, const Exact& b) {
    if (a.wide_ || b.wide_ || a.length() + b.length() > inline_bits) return wide_product(a, b);
    return {a.small_ * b.small_, a.exponent_ + b.exponent_};
  }
  Exact& operator+=(const Exact& other) { return *this = *this + other; }

  friend bool operator==(const Exact& a, const Exact& b) { return (a - b).is_zero(); }
  friend std::strong_ordering operator<=>(const Exact& a, const Exact& b) {
    return (a - b).small_ <=> 0;
  }

  // The low bits, in two's complement, of value / 2^exponent, which must be a whole number.
  void to_words(int exponent, std::span<uint32_t> words) const;
  // The nearest double, ties to even.
  double to_double() const;
  // Every digit, as a C hexadecimal floating-point literal.
  std::string to_hex() const;

 private:
  struct Wide;

  int length() const { return bit_length(magnitude(small_)); }
  int wide_length() const;
  Wide widened() const;
  Exact wide_negated() const;
  Exact wide_rounded(int exponent, Rounding mode) const;
  static Exact narrowed(Wide value, int exponent);
  static Exact wide_sum(const Exact& high, const Exact& low);
  static Exact wide_product(const Exact& a, const Exact& b);

  Int128 small_ = 0;  // the significand; just its sign when wide_ is set
  int exponent_ = 0;
  std::shared_ptr<const Wide> wide_;
};

}  // namespace mxtc
