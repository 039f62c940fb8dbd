#include "kernels/tasks.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace mxtc::kernels {

void run_tasks(int64_t count, int64_t grain, const std::function<void(int64_t, int64_t)>& run) {
  const auto task = [&run](const tbb::blocked_range<int64_t>& items) {
    const DefaultFloatEnvironment environment;
    run(items.begin(), items.end());
  };
  const tbb::blocked_range<int64_t> all(0, count, grain);
  all.is_divisible() ? tbb::parallel_for(all, task) : task(all);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace mxtc::kernels
