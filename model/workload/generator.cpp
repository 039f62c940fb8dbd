#include "workload/generator.h"

#include <set>

#include "tensors/chunks.h"
#include "workload/draws.h"

namespace mxtc {
namespace {

// The distinct indices below `size`.
std::vector<int64_t> within(const std::vector<int64_t>& indices, int64_t size) {
  const std::set<int64_t> distinct(indices.begin(), indices.end());
  return {distinct.lower_bound(0), distinct.lower_bound(size)};
}

std::vector<int64_t> choose_columns(const Outliers& outliers, uint64_t seed, uint32_t stream,
                                    int64_t k) {
  if (outliers.columns) return within(*outliers.columns, k);
  std::vector<float> marks(k, 1);
  drop_from_row(seed, stream, 0, outliers.column_fraction, marks);
  std::vector<int64_t> columns;
  for (int64_t column = 0; column < k; ++column) {
    if (marks[column] == 0) columns.push_back(column);
  }
  return columns;
}

void amplify(FloatTensor& tensor, const Outliers& outliers, const std::vector<int64_t>& columns) {
  const int64_t k = row_length(tensor.shape);
  const int64_t rows = row_count(tensor.shape);
  const auto amplify_row = [&](int64_t row) {
    for (const int64_t column : columns) tensor.values[row * k + column] *= outliers.gain;
  };
  if (outliers.rows) {
    for (const int64_t row : within(*outliers.rows, rows)) amplify_row(row);
  } else {
    for (int64_t row = 0; row < rows; ++row) amplify_row(row);
  }
}

}  // namespace

FloatTensor generate(const Generator& generator, const Shape& shape) {
  FloatTensor tensor{shape, Buffer<float>(element_count(shape))};
  const int64_t k = row_length(shape);
  in_chunks(row_count(shape), k * int64_t{sizeof(float)}, [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) {
      const std::span<float> values(tensor.values.data() + row * k, k);
      draw_row(generator, row, values);
      if (generator.sparsity > 0) {
        drop_from_row(generator.seed, sparsity_stream, row, generator.sparsity, values);
      }
    }
  });
  uint32_t stream = first_outlier_stream;
  for (const Outliers& outliers : generator.outliers) {
    amplify(tensor, outliers, choose_columns(outliers, generator.seed, stream++, k));
  }
  return tensor;
}

}  // namespace mxtc
