// NumPy's .npy files, which are also the members of an .npz.
#pragma once

#include "tensors/array.h"

namespace mxtc {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  Array array;  // not yet located
  int64_t data_offset = 0;
};

// `next` returns that many more bytes of the file, or throws.
NpyHeader read_npy_header(const std::function<std::string(size_t)>& next);
Array open_npy(const InputFile& file);

// Everything before the data, for a row-major array whose NumPy type is `descr`.
std::string npy_header(std::string_view descr, const Shape& shape);

template <class T>
std::string_view raw_bytes(const Buffer<T>& buffer) {
  return {reinterpret_cast<const char*>(buffer.data()), buffer.size() * sizeof(T)};
}

}  // namespace mxtc
