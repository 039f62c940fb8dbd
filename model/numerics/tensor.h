// Dense row-major tensors, of floats and of codes. Copies share their data.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "numerics/format.h"

namespace mxtc {

// Memory for `count` items, aligned for any vector. Large sizes ask for huge pages.
std::shared_ptr<void> allocate(size_t count, size_t item_bytes);

// An array that keeps its owner alive: the heap, a mapped file or a caller's object.
// Only the code that allocated a buffer writes to it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) : size_(size) {  // not initialised
    static_assert(std::is_trivial_v<T>);
    data_ = std::static_pointer_cast<T>(allocate(size, sizeof(T)));
  }
  Buffer(size_t size, T value) : Buffer(size) { std::uninitialized_fill_n(data(), size, value); }
  Buffer(const std::shared_ptr<const void>& owner, const T* data, size_t size)
      : data_(owner, const_cast<T*>(data)), size_(size) {}

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  Buffer slice(size_t first, size_t count) const { return {data_, data() + first, count}; }

 private:
  std::shared_ptr<T> data_;
  size_t size_ = 0;
};

using Shape = std::vector<int64_t>;

// The product of the axes. Throws if it overflows.
int64_t element_count(std::span<const int64_t> shape);
// The last axis, and the product of the others. A scalar is one row of one.
int64_t row_length(const Shape& shape);
int64_t row_count(const Shape& shape);
std::string to_string(const Shape& shape);

struct FloatTensor {
  Shape shape;
  Buffer<float> values;
};

struct QuantizedTensor {
  Format format;
  Shape shape;
  Buffer<uint8_t> codes;   // one a byte, in the low bits
  Buffer<uint8_t> scales;  // format.scales_per_row(K) a row
  Buffer<float> factors;   // none, one for the tensor, or one a row
  bool factor_per_row = false;

  float factor(int64_t row) const {
    return factors.empty() ? 1.0F : factors[factor_per_row ? row : 0];
  }
};

using Tensor = std::variant<FloatTensor, QuantizedTensor>;

const Shape& shape_of(const Tensor& tensor);

}  // namespace mxtc
