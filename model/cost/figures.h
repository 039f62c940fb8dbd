// The cost of a dot unit or a core, whether estimated or measured.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <vector>

namespace mxtc {

// An array that an enumeration indexes too.
template <class Key, class Value, size_t Size>
struct KeyedArray : std::array<Value, Size> {
  using std::array<Value, Size>::operator[];
  Value& operator[](Key key) { return (*this)[static_cast<size_t>(key)]; }
  const Value& operator[](Key key) const { return (*this)[static_cast<size_t>(key)]; }

  Value total() const { return std::accumulate(this->begin(), this->end(), Value{}); }
  Value largest() const { return std::ranges::max(*this); }
  Value dot(const KeyedArray& other) const {
    return std::inner_product(this->begin(), this->end(), other.begin(), Value{});
  }
};

enum class Stage : uint8_t { scale_decoder, multiplier_array, adder_tree, accumulator, control };

constexpr auto stage_names = std::to_array<std::string_view>(
    {"scale_decoder", "multiplier_array", "adder_tree", "accumulator", "control"});

template <class Value = double>
using ByStage = KeyedArray<Stage, Value, stage_names.size()>;

// The dot units of a core.
struct Grid {
  int rows = 1;
  int columns = 1;

  int units() const { return rows * columns; }
  bool operator==(const Grid&) const = default;
};

struct Cost {
  ByStage<> area_ge{};
  ByStage<> delay_ns{};  // of the longest path that ends in a stage's registers
  double leakage_nw = 0;
  std::vector<ByStage<>> energy_pj_per_mac;  // dynamic, for each set of operands that was given
};

}  // namespace mxtc
