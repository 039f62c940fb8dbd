// Files of the source tree that mxtc_embed() in CMake builds into the binary.
#pragma once

#include <string_view>

namespace mxtc {

struct EmbeddedFile {
  std::string_view name;  // without its folder
  std::string_view text;
};

}  // namespace mxtc
