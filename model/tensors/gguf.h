// GGUF files, as ggml and llama.cpp write them.
#pragma once

#include "tensors/catalog.h"

namespace mxtc {

Catalog open_gguf(const InputFile& file);

}  // namespace mxtc
