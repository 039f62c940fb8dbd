#include "kernels/compensated_dot.h"

#include "kernels/highway.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/compensated_dot.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mxtc::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Knuth's error-free addition: what `sum` cannot take of `addend` goes to `lost`.
template <class V>
HWY_INLINE void add_keeping_error(V& sum, V& lost, V addend) {
  const V total = hn::Add(sum, addend);
  const V taken = hn::Sub(total, sum);
  lost = hn::Add(lost, hn::Add(hn::Sub(sum, hn::Sub(total, taken)), hn::Sub(addend, taken)));
  sum = total;
}

double compensated_dot(const double* a, const double* b, int64_t count) {
  // Sixteen running sums, two vectors of them at a time.
  constexpr size_t sums = 16;
  const hn::CappedTag<double, sums / 2> d;
  const hn::CappedTag<double, 1> one;
  const size_t lanes = hn::Lanes(d);
  auto total = hn::Zero(one);
  auto total_lost = hn::Zero(one);
  for (size_t first = 0; first < sums; first += 2 * lanes) {
    auto low = hn::Zero(d);
    auto low_lost = low;
    auto high = low;
    auto high_lost = low;
    for (auto i = static_cast<int64_t>(first); i < count; i += sums) {
      add_keeping_error(low, low_lost, hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i)));
      add_keeping_error(high, high_lost,
                        hn::Mul(hn::LoadU(d, a + i + lanes), hn::LoadU(d, b + i + lanes)));
    }
    double kept[sums];
    double lost[sums];
    hn::StoreU(low, d, kept);
    hn::StoreU(high, d, kept + lanes);
    hn::StoreU(low_lost, d, lost);
    hn::StoreU(high_lost, d, lost + lanes);
    for (size_t i = 0; i < 2 * lanes; ++i) {
      add_keeping_error(total, total_lost, hn::Set(one, kept[i]));
      total_lost = hn::Add(total_lost, hn::Set(one, lost[i]));
    }
  }
  return hn::GetLane(hn::Add(total, total_lost));
}

}  // namespace mxtc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mxtc {

HWY_EXPORT(compensated_dot);

double compensated_dot(const double* a, const double* b, int64_t count) {
  return HWY_DYNAMIC_DISPATCH(compensated_dot)(a, b, count);
}

}  // namespace mxtc
#endif
