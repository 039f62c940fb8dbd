#include "analysis/exact_rows.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "kernels/compensated_dot.h"
#include "numerics/gemm.h"

namespace mxtc {

ExactRows::ExactRows(Tensor tensor) : tensor_(std::move(tensor)) {
  const auto* quantized = std::get_if<QuantizedTensor>(&tensor_);
  for (int code = 0; quantized != nullptr && code < 256; ++code) {
    elements_[code] = element_value(quantized->format.element, code);
    scales_[code] = to_float(code_table(quantized->format.scale).number(code));
  }
}

int64_t ExactRows::padded_length() const {
  return round_up(row_length(shape()), compensated_dot_multiple);
}

void ExactRows::decode(int64_t row, int64_t first, std::span<double> values) const {
  const int64_t k = row_length(shape());
  const int64_t count = std::min<int64_t>(k - first, std::ssize(values));
  std::fill(values.begin() + count, values.end(), 0);
  if (const auto* floats = std::get_if<FloatTensor>(&tensor_)) {
    std::copy_n(floats->values.data() + row * k + first, count, values.begin());
    return;
  }
  const auto& quantized = std::get<QuantizedTensor>(tensor_);
  const MatrixView view = view_rows(quantized, row, 1);
  const bool has_scales = quantized.format.has_scales();
  const int64_t block = has_scales ? quantized.format.block : count;
  const uint8_t* codes = view.codes + first;
  const uint8_t* scales = view.scales + quantized.format.scales_per_row(first);
  for (int64_t start = 0; start < count; start += block) {
    const double scale = has_scales ? scales_[*scales++] : 1;
    const int64_t end = std::min(start + block, count);
#pragma GCC unroll 8
    for (int64_t i = start; i < end; ++i) values[i] = elements_[codes[i]] * scale;
  }
}

double ExactRows::factor(int64_t row) const {
  const auto* quantized = std::get_if<QuantizedTensor>(&tensor_);
  return quantized != nullptr ? quantized->factor(row) : 1;
}

std::vector<double> ExactRows::energies() const {
  std::vector<double> result(row_count(shape()));
  using Range = tbb::blocked_range<int64_t>;
  tbb::parallel_for(Range(0, std::ssize(result)), [&](const Range& rows) {
    std::vector<double> values(padded_length());
    for (int64_t row = rows.begin(); row < rows.end(); ++row) {
      decode(row, 0, values);
      result[row] = factor(row) * factor(row) *
                    compensated_dot(values.data(), values.data(), padded_length());
    }
  });
  return result;
}

}  // namespace mxtc
