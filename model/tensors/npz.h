// NumPy's .npz files: zip archives of .npy files.
#pragma once

#include "tensors/array.h"

namespace mxtc {

// Stored members are mapped; compressed ones are inflated each time they are read.
Arrays open_npz(const InputFile& file);

struct NpzMember {
  std::string name;
  std::string_view descr;
  Shape shape;
  std::string_view data;
};

// Uncompressed, and with no time stamps, so equal members make equal files.
void write_npz(const Path& path, const std::vector<NpzMember>& members);

}  // namespace mxtc
