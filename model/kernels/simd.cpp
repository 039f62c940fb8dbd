#include "kernels/simd.h"

#include <fmt/format.h>

#include "kernels/highway.h"
#include "numerics/error.h"
// After kernels/highway.h.
#include <hwy/targets.h>

namespace mxtc {
namespace {

using kernels::ByteProducts;

struct Target {
  std::string name;
  int64_t bit;  // Highway's
  kernels::Simd simd;
};

std::vector<Target> find_targets() {
  std::vector<Target> targets{
      {"avx512", HWY_AVX3, {32, ByteProducts::pairs}},
      {"avx2", HWY_AVX2, {16, ByteProducts::pairs}},
      {"sse4", HWY_SSE4, {8, ByteProducts::portable}},
      {"neon", HWY_NEON, {8, ByteProducts::portable}},
  };
#if HWY_ARCH_X86
  // Highway's own VNNI target asks for more than VNNI, and so would leave out Cascade Lake.
  if (__builtin_cpu_supports("avx512vnni")) {
    targets.insert(targets.begin(), {"avx512_vnni", HWY_AVX3, {32, ByteProducts::vnni}});
  }
#endif
  const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  std::erase_if(targets, [usable](const Target& target) { return (target.bit & usable) == 0; });
  return targets;
}

const std::vector<Target>& targets() {
  static const std::vector<Target> all = find_targets();
  return all;
}

size_t current_target = 0;

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const Target& target : targets()) names.push_back(target.name);
  return names;
}

void use_simd_target(std::string_view name) {
  for (size_t index = 0; index < targets().size(); ++index) {
    if (targets()[index].name != name) continue;
    current_target = index;
    // Better targets have lower bits.
    hwy::DisableTargets(targets()[index].bit - 1);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    return;
  }
  throw InputError("this CPU has no SIMD target '{}'; it has: {}", name,
                   fmt::join(simd_targets(), ", "));
}

kernels::Simd kernels::current_simd() {
  return targets().empty() ? Simd{} : targets()[current_target].simd;
}

}  // namespace mxtc
