#include "kernels/dot_tile.h"

#include "kernels/highway.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dot_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mxtc::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void add_dot_tile(const double* a, int a_rows, const double* b, int b_rows, double* sums) {
  const hn::ScalableTag<double> d;
  for (int i = 0; i < a_rows; i += 4) {
    for (int j = 0; j < b_rows; j += 2) {
      const double* left = a + i * dot_tile_depth;
      const double* right = b + j * dot_tile_depth;
      auto s00 = hn::Zero(d), s01 = s00, s10 = s00, s11 = s00, s20 = s00, s21 = s00, s30 = s00,
           s31 = s00;
      for (size_t k = 0; k < dot_tile_depth; k += hn::Lanes(d)) {
        const auto first = hn::LoadU(d, right + k);
        const auto second = hn::LoadU(d, right + dot_tile_depth + k);
        const auto add_row = [&](int row, auto& with_first, auto& with_second) HWY_ATTR {
          const auto values = hn::LoadU(d, left + row * dot_tile_depth + k);
          with_first = hn::MulAdd(values, first, with_first);
          with_second = hn::MulAdd(values, second, with_second);
        };
        add_row(0, s00, s01);
        add_row(1, s10, s11);
        add_row(2, s20, s21);
        add_row(3, s30, s31);
      }
      const auto store_row = [&](int row, auto with_first, auto with_second) HWY_ATTR {
        double* out = sums + (i + row) * dot_tile_side + j;
        out[0] += hn::GetLane(hn::SumOfLanes(d, with_first));
        out[1] += hn::GetLane(hn::SumOfLanes(d, with_second));
      };
      store_row(0, s00, s01);
      store_row(1, s10, s11);
      store_row(2, s20, s21);
      store_row(3, s30, s31);
    }
  }
}

}  // namespace mxtc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mxtc {

HWY_EXPORT(add_dot_tile);

void add_dot_tile(const double* a, int a_rows, const double* b, int b_rows, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_dot_tile)(a, a_rows, b, b_rows, sums);
}

}  // namespace mxtc
#endif
