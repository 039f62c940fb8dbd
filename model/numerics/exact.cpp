#include "numerics/exact.h"

#include <fmt/core.h>
#include <gmpxx.h>

#include <algorithm>
#include <atomic>
#include <cmath>

namespace mxtc {

struct Exact::Wide {
  mpz_class significand;
};

struct Exact::WidePointer::Shared {
  Wide value;
  std::atomic<int> owners = 1;
};

Exact::WidePointer::WidePointer(Wide value) : shared_(new Shared{std::move(value)}) {}

const Exact::Wide* Exact::WidePointer::operator->() const { return &shared_->value; }

Exact::WidePointer::Shared* Exact::WidePointer::share(Shared* shared) {
  ++shared->owners;
  return shared;
}

void Exact::WidePointer::Release::operator()(Shared* shared) const {
  if (--shared->owners == 0) delete shared;
}

namespace {

constexpr int least_significant_first = -1;

int length_of(const mpz_class& value) {
  return static_cast<int>(mpz_sizeinbase(value.get_mpz_t(), 2));
}

int low_zeros_of(const mpz_class& value) {
  return static_cast<int>(mpz_scan1(value.get_mpz_t(), 0));
}

}  // namespace

Exact::Exact(double finite) {
  if (finite == 0) return;
  int exponent = 0;
  const auto significand = static_cast<int64_t>(std::frexp(finite, &exponent) * 0x1p53);
  const int zeros = std::countr_zero(static_cast<uint64_t>(significand));
  *this = Exact(significand >> zeros, exponent + zeros - 53);
}

Exact Exact::from_words(std::span<const uint32_t> words, int bits, int exponent) {
  const auto used = words.first(ceil_div(bits, 32));
  if (bits <= inline_bits) {
    Uint128 raw = 0;
    for (size_t i = 0; i < used.size(); ++i) raw |= Uint128{used[i]} << (32 * i);
    return {static_cast<Int128>(raw << (128 - bits)) >> (128 - bits), exponent};
  }
  mpz_class value;
  mpz_import(value.get_mpz_t(), used.size(), least_significant_first, 4, 0, 0, used.data());
  mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), bits);
  if (mpz_tstbit(value.get_mpz_t(), bits - 1) != 0) value -= mpz_class(1) << bits;
  return narrowed({std::move(value)}, exponent);
}

void Exact::to_words(int exponent, std::span<uint32_t> words) const {
  const int shift = exponent_ - exponent;
  if (!wide_) {
    for (size_t i = 0; i < words.size(); ++i) {
      const int from = 32 * static_cast<int>(i) - shift;
      const Int128 word = from >= 0    ? small() >> std::min(from, 127)
                          : from > -32 ? small() << -from
                                       : 0;
      words[i] = static_cast<uint32_t>(word);
    }
    return;
  }
  // A wide significand is odd, so a whole number has no negative shift.
  mpz_class value = wide_->significand << shift;
  mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), 32 * words.size());
  std::fill(words.begin(), words.end(), 0);
  mpz_export(words.data(), nullptr, least_significant_first, 4, 0, 0, value.get_mpz_t());
}

double Exact::to_double() const {
  if (is_zero()) return 0;
  const Exact near = rounded(floor_log2() - 52, Rounding::nearest_even);
  return std::ldexp(static_cast<double>(near.low_), near.exponent_);
}

std::string Exact::to_hex() const {
  if (is_zero()) return "0x0p+0";
  mpz_class size = ::abs(widened().significand);
  size >>= low_zeros_of(size);
  size <<= (1 - length_of(size)) & 3;  // leaves the leading 1 alone in its digit
  std::string digits = size.get_str(16);
  if (digits.size() > 1) digits.insert(digits.begin() + 1, '.');
  return fmt::format("{}0x{}p{:+}", is_negative() ? "-" : "", digits, floor_log2());
}

Exact Exact::divided_by(const Exact& divisor) const {
  const mpz_class denominator = ::abs(divisor.widened().significand);
  const int shift = 64 + length_of(denominator);
  const mpz_class numerator = ::abs(widened().significand) << shift;
  mpz_class quotient = numerator / denominator;
  if (quotient * denominator != numerator) quotient |= 1;
  if (is_negative() != divisor.is_negative()) quotient = -quotient;
  return narrowed({std::move(quotient)}, exponent_ - divisor.exponent_ - shift);
}

int Exact::long_length() const {
  return wide_ ? length_of(wide_->significand) : bit_length(magnitude(small()));
}

int64_t Exact::long_count_of(int exponent, Rounding mode) const {
  const Exact count = rounded(exponent, mode);
  return count.is_zero() ? 0 : count.low_ << (count.exponent_ - exponent);
}

Exact::Wide Exact::widened() const {
  if (wide_) return {wide_->significand};
  Wide result;
  const Uint128 size = magnitude(small());
  mpz_import(result.significand.get_mpz_t(), 1, least_significant_first, sizeof size, 0, 0, &size);
  if (is_negative()) result.significand = -result.significand;
  return result;
}

Exact Exact::narrowed(Wide value, int exponent) {
  mpz_class& significand = value.significand;
  const int sign = sgn(significand);
  if (sign == 0) return {};
  const int zeros = low_zeros_of(significand);
  significand >>= zeros;
  if (length_of(significand) > inline_bits) {
    constexpr Int128 stand_in = (Int128{1} << 64) + 1;
    Exact result(sign * stand_in, exponent + zeros);
    result.wide_ = WidePointer(std::move(value));
    return result;
  }
  Uint128 size = 0;
  mpz_export(&size, nullptr, least_significant_first, sizeof size, 0, 0, significand.get_mpz_t());
  return {sign * static_cast<Int128>(size), exponent + zeros};
}

Exact Exact::wide_negated() const { return narrowed({-wide_->significand}, exponent_); }

Exact Exact::long_rounded(int exponent, Rounding mode) const {
  const int cut = exponent - exponent_;
  if (cut <= 0) return *this;
  if (!wide_) return {shift_right(small(), cut, mode), exponent};
  const mpz_class size = ::abs(wide_->significand);
  mpz_class kept = size >> cut;
  const bool odd = mpz_tstbit(kept.get_mpz_t(), 0) != 0;
  const bool half = mpz_tstbit(size.get_mpz_t(), cut - 1) != 0;
  if (rounds_up(mode, is_negative(), odd, half, low_zeros_of(size) < cut - 1)) ++kept;
  if (is_negative()) kept = -kept;
  return narrowed({std::move(kept)}, exponent);
}

Exact Exact::long_sum(const Exact& a, const Exact& b) {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  const Exact& high = a.exponent_ >= b.exponent_ ? a : b;
  const Exact& low = a.exponent_ >= b.exponent_ ? b : a;
  const int shift = high.exponent_ - low.exponent_;
  if (std::max(high.long_length() + shift, low.long_length()) < inline_bits) {
    return {(high.small() << shift) + low.small(), low.exponent_};
  }
  Wide sum = high.widened();
  sum.significand <<= shift;
  sum.significand += low.widened().significand;
  return narrowed(std::move(sum), low.exponent_);
}

Exact Exact::long_product(const Exact& a, const Exact& b) {
  if (!a.wide_ && !b.wide_ && a.long_length() + b.long_length() <= inline_bits) {
    return {a.small() * b.small(), a.exponent_ + b.exponent_};
  }
  return narrowed({a.widened().significand * b.widened().significand}, a.exponent_ + b.exponent_);
}

}  // namespace mxtc
