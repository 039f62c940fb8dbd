// What each kind of file is reduced to: named tensors that can be described, and read by rows.
#pragma once

#include "numerics/error.h"
#include "tensors/array.h"
#include "tensors/swizzle.h"

namespace mxtc {

struct StoredTensor {
  Shape shape;
  std::string type;  // a format, or a dtype's name
  int64_t bytes = 0;
  // The result's shape is left to the caller. `assumed` serves where the file names no format.
  std::function<Tensor(const Format& assumed, const RowRange& rows)> read;
  std::string unsupported{};  // why it can be listed but not read
};

struct CatalogEntry {
  // Throws if the tensor is truncated or inconsistent, which leaves the file's others usable.
  std::function<StoredTensor(ScaleLayout)> describe;
  bool listed = true;  // false for scales and other parts of a tensor
};

using Catalog = std::map<std::string, CatalogEntry, std::less<>>;

// An array's values as floats.
CatalogEntry plain_entry(const Array& array);

StoredTensor unsupported_tensor(const Array& array, std::string cause);

// A tensor factor, for the whole tensor, for each matrix or for each row.
struct FactorArray {
  Array array;
  bool divides = false;

  // Throws unless it fits a tensor of `shape`.
  void check(const Shape& shape) const;
  // Sets the factors of `tensor`, which is `rows` of the stored one.
  void apply(QuantizedTensor& tensor, const RowRange& rows) const;
};

// The arrays that make up one quantized tensor.
struct QuantizedArrays {
  Array elements;
  std::optional<Array> scales;
  std::optional<FactorArray> factor;
  Shape shape;
  int stored_bits = 8;  // for each code
  ScaleLayout layout = ScaleLayout::plain;

  // Throws if any of the arrays has a problem.
  void require_readable() const;
  // In `format`, or without one in whichever `choose` makes of the format that a read assumes.
  StoredTensor describe(const Format& format) const;
  StoredTensor describe(std::string type, std::function<Format(const Format&)> choose) const;
};

}  // namespace mxtc
