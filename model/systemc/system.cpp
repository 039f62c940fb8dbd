#include "systemc/system.h"

#include <sysc/kernel/sc_dynamic_processes.h>

#include <algorithm>

#include "numerics/checked.h"
#include "systemc/core.h"
#include "systemc/dram.h"
#include "systemc/host.h"
#include "systemc/job.h"

namespace mxtc {
namespace {

struct CounterField {
  mxtc_register offset;
  int64_t JobCounters::*field;
};

constexpr std::array<CounterField, 8> counter_fields{{
    {MXTC_REG_CYCLES, &JobCounters::cycles},
    {MXTC_REG_STALL_FILL, &JobCounters::stall_fill},
    {MXTC_REG_STALL_READ, &JobCounters::stall_read},
    {MXTC_REG_STALL_WRITE, &JobCounters::stall_write},
    {MXTC_REG_STALL_DRAIN, &JobCounters::stall_drain},
    {MXTC_REG_READ_BYTES, &JobCounters::read_bytes},
    {MXTC_REG_WRITE_BYTES, &JobCounters::write_bytes},
    {MXTC_REG_TILES, &JobCounters::tiles},
}};

// Only cycles are reported, so a short period leaves the most room in SystemC's 64-bit time.
sc_core::sc_time cycles(int64_t count) { return sc_core::sc_time::from_value(4 * count); }

}  // namespace

void JobCounters::add(const JobCounters& other, int64_t times) {
  for (const CounterField& counter : counter_fields) {
    this->*counter.field =
        checked_add(this->*counter.field, checked_multiply(other.*counter.field, times));
  }
}

class System::Platform : public sc_core::sc_module {
 public:
  Platform(const sc_core::sc_module_name& name, const Config& given, Engine engine, Timing timing)
      : sc_module(name),
        config(given),
        dram("dram", cycles(config.memory.dram_latency_cycles)),
        widths_(derive_widths(config.design)),
        core_("core", config, cycles(1), engine, timing) {
    host_.socket.bind(core_.registers);
    core_.dma.bind(dram.socket);
    core_.interrupt.bind(interrupt_);
    host_.interrupt.bind(interrupt_);
    sc_core::sc_spawn([this] { serve(); }, "serve");
  }

  Schedule plan(const GemmShape& shape) const {
    return {config, widths_, shape, choose_tile_size(config, shape, config.tiling)};
  }

  // Runs the simulation until the job is done, which leaves it with nothing to do.
  JobCounters run(const mxtc_job& job, const TileObserver& observer) {
    core_.observe(observer);
    job_ = &job;
    if (sc_core::sc_start_of_simulation_invoked()) job_given_.notify(sc_core::SC_ZERO_TIME);
    sc_core::sc_start();
    if (job_ != nullptr) throw std::logic_error("the simulation stopped in the middle of a job");
    if (cause_ == MXTC_ERROR_BAD_JOB) throw InputError("{}", core_.bad_job_reason());
    if (cause_ != MXTC_ERROR_NONE) throw std::logic_error("the core reported a bus error");
    return counters_;
  }

  const Config config;
  Dram dram;

 private:
  void serve() {
    for (;;) {
      while (job_ == nullptr) wait(job_given_);
      cause_ = host_.run(*job_);
      for (const CounterField& counter : counter_fields) {
        counters_.*counter.field = static_cast<int64_t>(host_.read(counter.offset));
      }
      job_ = nullptr;
    }
  }

  Widths widths_;
  Host host_{"host"};
  Core core_;
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
  const mxtc_job* job_ = nullptr;
  sc_core::sc_event job_given_;
  mxtc_error_cause cause_ = MXTC_ERROR_NONE;
  JobCounters counters_;
};

System::System(const Config& config, Engine engine, Timing timing)
    : platform_(std::make_unique<Platform>(sc_core::sc_gen_unique_name("system"), config, engine,
                                           timing)) {}

System::~System() = default;

SimulatedGemm System::run(const Gemm& gemm, const TileObserver& observer) {
  const Schedule schedule = platform_->plan(shape_of(gemm));
  SimulatedGemm result{gemm.allocate_output(), {}, schedule.tile_size()};
  if (result.d.values.empty()) return result;
  const auto [job, size] = place_job(schedule);
  Dram& dram = platform_->dram;
  dram.replace(Buffer<uint8_t>(size));
  for (int64_t batch = 0; batch < gemm.batches(); ++batch) {
    write_operands(gemm, batch, job, dram.bytes());
    result.counters.add(platform_->run(job, observer));
    const Buffer<float> d = decode_outputs(
        gemm.design().output, dram.bytes().slice(job.planes[MXTC_PLANE_D].address,
                                                 schedule.footprint()[Plane::d].bytes()));
    if (gemm.batches() == 1) {
      result.d.values = d;
    } else {
      std::copy(d.begin(), d.end(), &result.d.values[batch * d.size()]);
    }
  }
  dram.replace({});
  return result;
}

SimulatedGemm System::run_shapes_only(const GemmShape& shape, const TileObserver& observer) {
  const Schedule schedule = platform_->plan(shape);
  mxtc_job job = place_job(schedule).job;
  job.flags |= MXTC_FLAG_NO_DATA;
  return {{}, platform_->run(job, observer), schedule.tile_size()};
}

}  // namespace mxtc
