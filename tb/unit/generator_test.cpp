#include "workload/generator.h"

#include <hwy/targets.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "support/expect.h"

namespace mxtc::test {
namespace {

constexpr std::array distributions{Distribution::normal, Distribution::uniform,
                                   Distribution::same_sign, Distribution::heavy_tailed};

Generator everything(Distribution distribution) {
  return {.distribution = distribution,
          .seed = 7,
          .scale = 0.02F,
          .offset = 0.001F,
          .sparsity = 0.25,
          .outliers = {{.column_fraction = 0.1, .gain = 30}, {.rows = {{1}}, .gain = 100}}};
}

// The largest gap between the sample's distribution function and `cdf` (Kolmogorov and Smirnov).
double distance(Distribution distribution, double (*cdf)(double)) {
  FloatTensor x = generate({.distribution = distribution, .seed = 3}, {500, 400});
  std::sort(x.values.begin(), x.values.end());
  const auto count = static_cast<double>(x.values.size());
  double gap = 0;
  for (size_t i = 0; i < x.values.size(); ++i) {
    gap = std::max(gap, std::abs(cdf(x.values[i]) - static_cast<double>(i) / count));
  }
  return gap * std::sqrt(count);
}

TEST(Generator, FollowsEachDistribution) {
  constexpr double one_in_a_thousand = 1.95;
  EXPECT_LT(distance(Distribution::normal, [](double x) { return std::erfc(-x / M_SQRT2) / 2; }),
            one_in_a_thousand);
  EXPECT_LT(distance(Distribution::uniform, [](double x) { return (x + 1) / 2; }),
            one_in_a_thousand);
  EXPECT_LT(distance(Distribution::same_sign, [](double x) { return std::erf(x / M_SQRT2); }),
            one_in_a_thousand);
  // Student's t with three degrees of freedom, at variance 1.
  EXPECT_LT(distance(Distribution::heavy_tailed,
                     [](double x) { return 0.5 + (x / (1 + x * x) + std::atan(x)) / M_PI; }),
            one_in_a_thousand);
}

// The words are those of Random123's Threefry2x32_R<13> for this key and the counters (column, 2).
TEST(Generator, UniformValuesAreThreefrysWords) {
  const FloatTensor x =
      generate({.distribution = Distribution::uniform, .seed = 0x0123456789ABCDEF}, {3, 37});
  EXPECT_EQ(x.values[2 * 37 + 0], 0x1.cc6724p-2F);    // 0xB98CE45D
  EXPECT_EQ(x.values[2 * 37 + 1], 0x1.a36826p-1F);    // 0xE8DA0942
  EXPECT_EQ(x.values[2 * 37 + 36], -0x1.35a44ap-1F);  // 0x3296ED08
}

// Published results depend on these, so they must not change.
TEST(Generator, GivesThePinnedBitsOnEverySimdTarget) {
  constexpr std::array<uint64_t, 4> pinned{2486716013105771381U, 9900540090720124743U,
                                           17232110918114399963U, 15872974881250130264U};
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (size_t i = 0; i < distributions.size(); ++i) {
      uint64_t sum = 0;
      for (const float value : generate(everything(distributions[i]), {50, 1003}).values) {
        sum = sum * 31 + std::bit_cast<uint32_t>(value);
      }
      EXPECT_EQ(sum, pinned[i]) << hwy::TargetName(target) << ", distribution " << i;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Generator, DoesNotDependOnThreads) {
  const auto make = [] { return generate(everything(Distribution::normal), {300, 1000}); };
  EXPECT_TRUE(same_bits(tbb::task_arena(1).execute(make), make()));
}

TEST(Generator, ALargerShapeExtendsASmallerOne) {
  const FloatTensor small = generate(everything(Distribution::heavy_tailed), {3, 45});
  const FloatTensor large = generate(everything(Distribution::heavy_tailed), {5, 200});
  for (size_t row = 0; row < 3; ++row) {
    EXPECT_TRUE(same_bits({{45}, small.values.slice(row * 45, 45)},
                          {{45}, large.values.slice(row * 200, 45)}));
  }
}

TEST(Generator, OutliersScaleOnlyWhereRowsCrossColumns) {
  const FloatTensor plain = generate({}, {4, 10});
  const FloatTensor spiked = generate({.outliers = {{.columns = {{2, 2, 99}}, .gain = 4},
                                                    {.rows = {{3}}, .columns = {{5}}, .gain = 8}}},
                                      {4, 10});
  for (size_t i = 0; i < 40; ++i) {
    EXPECT_EQ(spiked.values[i], plain.values[i] * (i % 10 == 2 ? 4.0F
                                                   : i == 35   ? 8.0F
                                                               : 1.0F))
        << i;
  }
}

TEST(Generator, SparsityIsTheShareOfZeros) {
  for (const double sparsity : {0.0, 0.3, 1.0}) {
    const FloatTensor x = generate({.sparsity = sparsity}, {100, 1000});
    EXPECT_NEAR(std::count(x.values.begin(), x.values.end(), 0.0F), sparsity * 1e5,
                2500 * sparsity * (1 - sparsity));
  }
}

}  // namespace
}  // namespace mxtc::test
