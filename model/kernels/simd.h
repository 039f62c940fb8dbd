// The instruction set that the kernels run on. It is chosen at run time and changes no bit.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mxtc {

// Those that this CPU can run, best first. With none, the fast engines call the reference.
std::vector<std::string> simd_targets();
// For tests and benchmarks: no kernel may be running. Throws unless `name` is in simd_targets().
void use_simd_target(std::string_view name);

namespace kernels {

// How the target multiplies unsigned bytes by signed ones.
enum class ByteProducts : uint8_t {
  portable,  // widened to 16 bits first
  pairs,     // vpmaddubsw: sums of two, which must fit 16 bits
  vnni,      // vpdpbusd: sums of four, in 32 bits
};

struct Simd {
  int width = 0;  // the floats in two vectors, which is the side of a tile; 0 with no target
  ByteProducts byte_products = ByteProducts::portable;
};

constexpr int max_width = 32;

Simd current_simd();

}  // namespace kernels
}  // namespace mxtc
