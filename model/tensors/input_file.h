// A binary file whose ranges are mapped one at a time, so that only data in use takes memory.
#pragma once

#include <bit>
#include <string_view>

#include "io/file.h"
#include "numerics/tensor.h"

namespace mxtc {

static_assert(std::endian::native == std::endian::little, "tensors are mapped as they are stored");

using Bytes = Buffer<uint8_t>;

inline std::string_view as_text(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// It holds no descriptor, so a checkpoint may have any number of shards. A pipe is read whole.
class InputFile {
 public:
  explicit InputFile(Path path);

  const Path& path() const { return path_; }
  int64_t size() const { return size_; }
  // Throws, calling the range `what`, unless the file holds all of it.
  void require(uint64_t offset, uint64_t size, std::string_view what) const;
  // Pages are read when first touched, and released with the result.
  Bytes map(uint64_t offset, uint64_t size, std::string_view what = "its data") const;

 private:
  Path path_;
  int64_t size_ = 0;
  std::shared_ptr<const std::string> piped_;
};

}  // namespace mxtc
