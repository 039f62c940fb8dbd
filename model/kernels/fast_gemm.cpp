// Cuts a GEMM into patches, one to a task, and each patch into tiles and chunks of K.
#include <algorithm>
#include <mutex>

#include "kernels/gemm.h"
#include "kernels/tasks.h"
#include "kernels/tile.h"

namespace mxtc {
namespace kernels {
namespace {

// A patch packs its own operands, which costs a few percent at this size and shares nothing.
constexpr int64_t largest_patch = 512;
// The packed rows of A should stay in the second-level cache.
constexpr int64_t packed_bytes = 256 << 10;
// Every step and every block divides it.
constexpr int64_t least_chunk = 256;
// Fewer products than this are not worth waking a thread for.
constexpr int64_t least_task = 1 << 21;

// A thread's memory. It is bounded by the patch and the chunk, whatever the GEMM's size.
class Worker {
 public:
  void run(const Scheme& scheme, const Patch& patch, GemmPathCounts& counts) {
    const int width = scheme.simd.width;
    const int64_t rows = ceil_div(patch.a.rows, width);
    const int64_t columns = ceil_div(patch.b.rows, width);
    const int64_t k = round_up(patch.a.k, scheme.design.datapath.lanes);
    const int64_t chunk = chunk_length(scheme, rows * width);
    // With one chunk, each tile finishes before the next starts.
    const bool one_chunk = k <= chunk;
    grow(tiles_, one_chunk ? 1 : rows * columns);
    grow(a_panels_, rows);
    grow(a_ranges_, rows);

    const Design& design = scheme.design;
    const bool fixed = design.accumulator.kind == AccumulatorKind::fixed;
    for (int64_t first = 0; first == 0 || first < k; first += chunk) {
      const auto length = static_cast<int>(std::min(chunk, k - first));
      for (int64_t i = 0; i < rows; ++i) {
        a_panels_[i].select(some_rows(patch.a, i * width, width), first, length);
        if (first == 0) a_ranges_[i] = find_ranges(a_panels_[i].rows, design.a, scheme.a, fixed);
      }
      for (int64_t j = 0; j < columns; ++j) {
        b_panel_.select(some_rows(patch.b, j * width, width), first, length);
        const PanelRanges b_ranges =
            first == 0 ? find_ranges(b_panel_.rows, design.b, scheme.b, fixed) : PanelRanges();
        for (int64_t i = 0; i < rows; ++i) {
          Tile& tile = tiles_[one_chunk ? 0 : j * rows + i];
          if (first == 0) {
            tile.start(scheme, patch.part(i * width, width, j * width, width), a_ranges_[i],
                       b_ranges);
            counts[static_cast<int>(tile.path())] += tile.outputs();
          }
          if (length != 0) tile.advance(a_panels_[i], b_panel_);
          if (first + length == k) tile.finish();
        }
      }
    }
  }

 private:
  template <class T>
  static void grow(std::vector<T>& items, size_t size) {
    if (items.size() < size) items.resize(size);
  }

  static int64_t chunk_length(const Scheme& scheme, int64_t rows) {
    const int element_bytes = scheme.multiplies_bytes()                ? 1
                              : scheme.multiplier == Multiplier::words ? 2
                                                                       : 8;
    const int64_t fitting = packed_bytes / (std::max<int64_t>(rows, 64) * element_bytes);
    return std::max(fitting / least_chunk, int64_t{1}) * least_chunk;
  }

  std::vector<Panel> a_panels_;
  std::vector<PanelRanges> a_ranges_;
  Panel b_panel_;
  std::vector<Tile> tiles_;
};

// The patches of a GEMM, numbered.
class Partition {
 public:
  Partition(const Gemm& gemm, float* d, int width)
      : gemm_(gemm), d_(d), batches_(gemm.batches()), m_(gemm.m()) {
    if (batches_stack()) {
      m_ *= batches_;
      batches_ = 1;
    }
    const auto side = [width](int64_t length, int64_t parts) {
      return round_up(ceil_div(length, parts), width);
    };
    rows_ = side(m_, ceil_div(m_, largest_patch));
    columns_ = side(gemm.n(), ceil_div(gemm.n(), largest_patch));
    // Several patches a thread even out their ends.
    while (std::max(rows_, columns_) > width && products() >= 2 * least_task && too_few()) {
      int64_t& longer = rows_ > columns_ ? rows_ : columns_;
      longer = side(longer, 2);
    }
  }

  int64_t size() const { return batches_ * ceil_div(m_, rows_) * ceil_div(gemm_.n(), columns_); }
  // In one patch, padding included.
  int64_t products() const { return rows_ * columns_ * std::max<int64_t>(gemm_.k(), 64); }

  Patch operator[](int64_t index) const {
    const int64_t n = gemm_.n();
    const int64_t across = ceil_div(n, columns_);
    const int64_t down = ceil_div(m_, rows_);
    const int64_t batch = index / across / down;
    Patch whole{gemm_.a(batch), gemm_.b(batch), gemm_.c(batch), d_ + batch * m_ * n, n};
    whole.a.rows = m_;
    return whole.part(index / across % down * rows_, rows_, index % across * columns_, columns_);
  }

 private:
  bool too_few() const {
    const int threads = thread_count();
    return threads > 1 && size() < 4 * threads;
  }

  // Whether the batches are just more rows of A, as when a layer's weights serve them all.
  bool batches_stack() const {
    if (batches_ == 1 || row_count(gemm_.b_tensor().shape) != gemm_.n() ||
        row_count(gemm_.a_tensor().shape) != batches_ * m_) {
      return false;
    }
    const AddendView c = gemm_.c(0);
    return gemm_.c(batches_ - 1).values - c.values == (batches_ - 1) * m_ * c.row_stride;
  }

  const Gemm& gemm_;
  float* d_;
  int64_t batches_;
  int64_t m_;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
};

}  // namespace
}  // namespace kernels

FloatTensor fast_gemm(const Gemm& gemm, GemmPathCounts& counts) {
  using namespace kernels;
  counts = {};
  const Simd simd = current_simd();
  if (simd.width == 0) {
    counts[static_cast<int>(GemmPath::reference)] = element_count(gemm.output_shape());
    return reference_gemm(gemm);
  }
  FloatTensor d = gemm.allocate_output();
  if (d.values.empty()) return d;

  const Scheme scheme(gemm.design(), simd);
  const Partition patches(gemm, d.values.data(), simd.width);
  std::mutex counting;
  run_tasks(patches.size(), ceil_div(least_task, patches.products()), [&](int64_t at, int64_t end) {
    thread_local Worker worker;
    GemmPathCounts own{};
    for (; at < end; ++at) worker.run(scheme, patches[at], own);
    const std::lock_guard lock(counting);
    for (size_t path = 0; path < own.size(); ++path) counts[path] += own[path];
  });
  return d;
}

FloatTensor fast_gemm(const Gemm& gemm) {
  GemmPathCounts counts;
  return fast_gemm(gemm, counts);
}

}  // namespace mxtc
