#include "python/native_call.h"

#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <map>

#include "kernels/tasks.h"
#include "numerics/error.h"
#include "python/bindings.h"

namespace mxtc::python {

void run_natively(std::optional<int> threads, const std::function<void()>& work) {
  if (threads && *threads < 1) throw InputError("threads must be 1 or more, not {}", *threads);
  static const int cores = tbb::info::default_concurrency();
  const int count = std::min(threads.value_or(cores), cores);
  const nb::gil_scoped_release release;
  // After torch.set_flush_denormal, even widening an input would lose its subnormals. An arena
  // hands its workers the environment that it was first used in.
  const kernels::DefaultFloatEnvironment environment;
  // Making an arena costs more than a small GEMM. Each caller has its own, so none waits.
  thread_local std::map<int, tbb::task_arena> arenas;
  arenas.try_emplace(count, count).first->second.execute(work);
}

}  // namespace mxtc::python
