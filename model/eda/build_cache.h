// Folders of build products, named by a hash of everything that went into them.
//
// An entry is built under another name and renamed when it is whole, so a reader never sees half of
// one, whether its builder is still running, has failed or was killed. Any entry may be deleted.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/file.h"

namespace mxtc {

// $MXTC_CACHE, or mxtc in $XDG_CACHE_HOME or ~/.cache. It exists on return.
Path cache_folder();

// Fills an empty folder. A tool that fails should write to `log`, which outlives the folder.
using Builder = std::function<void(const Path& folder, const Path& log)>;

// The entry for `inputs`. When several processes want a missing one, one builds and the rest wait.
Path cached_build(std::string_view kind, const std::vector<std::string>& inputs,
                  const Builder& build);

}  // namespace mxtc
