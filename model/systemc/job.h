// A job's registers and its planes' bytes, to and from the model's own types. The core reads them
// this way and a host writes them this way. docs/registers.md gives the layout.
#pragma once

#include <span>

#include "numerics/gemm.h"
#include "systemc/mxtc_driver.h"
#include "workload/schedule.h"

namespace mxtc {

// Rows of bytes, `stride` apart.
struct Rows {
  Buffer<uint8_t> bytes;
  int64_t stride = 0;
};
using Planes = PerPlane<Rows>;

// As in the A_FORMAT register.
uint64_t format_register(const Format& format);

// Throws if the registers describe no job that a core of this design can run.
GemmShape read_shape(const Design& design, const mxtc_job& job);
TilingConfig read_tiling(const Config& config, const mxtc_job& job);

// A job with its tile size chosen and its planes one after another from `base`, and the address
// that follows them.
struct PlacedJob {
  mxtc_job job;
  uint64_t end;
};
PlacedJob place_job(const Config& config, const GemmShape& shape, uint64_t base = 0);
// `memory` starts at address 0.
void write_operands(const Gemm& gemm, int64_t batch, const mxtc_job& job,
                    std::span<uint8_t> memory);

// A tile's operands from the planes that its loads filled.
QuantizedTensor read_a(const Design& design, const GemmShape& shape, const Tile& tile,
                       const Planes& planes);
QuantizedTensor read_b(const Design& design, const GemmShape& shape, const Tile& tile,
                       const Planes& planes);
std::optional<FloatTensor> read_c(const GemmShape& shape, const Tile& tile, const Planes& planes);

// Between outputs widened to float32 and their bytes in the output format.
Buffer<uint8_t> encode_outputs(const Output& output, const Buffer<float>& values);
Buffer<float> decode_outputs(const Output& output, const Buffer<uint8_t>& bytes);

}  // namespace mxtc
