// safetensors files, alone or as the shards of a checkpoint.
#pragma once

#include "tensors/catalog.h"

namespace mxtc {

// Each of these adds the other files that it may read to `paths`.

// A shard's tensors find their scales in the other shards, if its index lies beside it.
Catalog open_safetensors(const InputFile& file, std::vector<Path>& paths);
// A checkpoint's folder, or its index.
Catalog open_sharded(const Path& path, std::vector<Path>& paths);

bool is_shard_index(const Path& path);

}  // namespace mxtc
