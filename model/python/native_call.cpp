#include "python/native_call.h"

#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <cfenv>
#include <map>

#include "numerics/error.h"
#include "python/bindings.h"

namespace mxtc::python {
namespace {

// Others in the process may flush subnormals, as torch.set_flush_denormal does, and so change bits.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace

void run_natively(std::optional<int> threads, const std::function<void()>& work) {
  if (threads && *threads < 1) throw InputError("threads must be 1 or more, not {}", *threads);
  static const int cores = tbb::info::default_concurrency();
  const int count = std::min(threads.value_or(cores), cores);
  const nb::gil_scoped_release release;
  // An arena hands its workers the floating-point modes that it was first used under.
  const DefaultFloatingPoint modes;
  // Making an arena costs more than a small GEMM. Callers share none, or one would wait for
  // another.
  thread_local std::map<int, tbb::task_arena> arenas;
  arenas.try_emplace(count, count).first->second.execute(work);
}

}  // namespace mxtc::python
