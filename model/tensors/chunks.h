// Spreads a simple loop over the threads.
#pragma once

#include <tbb/parallel_for.h>

#include <cstdint>

namespace mxtc {

// Calls work(first, end) on ranges that cover [0, count). Each item touches about `item_bytes`;
// little work is done in place, because starting the threads would cost more.
template <class Work>
void in_chunks(int64_t count, int64_t item_bytes, const Work& work) {
  const int64_t grain = std::max<int64_t>((int64_t{1} << 18) / std::max<int64_t>(item_bytes, 1), 1);
  if (count <= grain) {
    work(int64_t{0}, count);
    return;
  }
  tbb::parallel_for(tbb::blocked_range<int64_t>(0, count, grain),
                    [&](const auto& range) { work(range.begin(), range.end()); });
}

}  // namespace mxtc
