// Finds tensors in .npy, .npz, safetensors and GGUF files. docs/tensors.md describes them.
//
//   TensorFiles files;
//   const TensorSource source = files.find("model.safetensors:mlp.experts.down_proj[3]");
//   const Tensor weight = source.read(config.design.b);
#pragma once

#include <functional>
#include <map>

#include "io/file.h"
#include "tensors/swizzle.h"

namespace mxtc {

// One tensor, known from its file's header.
struct TensorSource {
  std::string name;
  std::string where;  // FILE or FILE:TENSOR, for messages
  Shape shape;
  std::string type;   // its format, or how its floats are stored
  int64_t bytes = 0;  // in the file, scales included
  // Maps or converts the data anew on each call. The argument is the format to assume where the
  // file does not settle it.
  std::function<Tensor(const Format&)> read;
  // Only from list(): why it cannot be read. It has no type if it is damaged, not just unsupported.
  std::string problem;
};

// Reads each file's header once, however many of its tensors are asked for.
class TensorFiles {
 public:
  // `operand` is FILE or FILE:TENSOR, then any indices such as [3]. FILE is relative to `folder`.
  TensorSource find(const std::string& operand, ScaleLayout layout = ScaleLayout::plain,
                    const Path& folder = {});
  // Every tensor of a file, in natural order; or just the one that `operand` names.
  std::vector<TensorSource> list(const std::string& operand,
                                 ScaleLayout layout = ScaleLayout::plain);

  // Every file that has been opened, shards included.
  const std::vector<Path>& paths() const { return paths_; }

 private:
  struct File;
  const File& open(const Path& path);

  std::map<Path, std::shared_ptr<const File>> files_;
  std::vector<Path> paths_;
};

}  // namespace mxtc
