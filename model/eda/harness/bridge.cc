// Compiled at run time with each Verilated harness.
#include "bridge.h"

#include <cstring>
#include <stdexcept>

#include "Vharness.h"
#if MXTC_WAVES
#include "verilated_vcd_c.h"
#endif
#if MXTC_COVERAGE
#include "verilated_cov.h"
#endif

// Verilator's own handlers end the process.
void vl_fatal(const char* file, int line, const char*, const char* message) {
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + message);
}

void vl_finish(const char* file, int line, const char* scope) {
  vl_fatal(file, line, scope, "$finish");
}

namespace {

struct Context : VerilatedContext {
  Context() {
    threads(1);
    randReset(2);
    randSeed(1);
    traceEverOn(MXTC_WAVES);
  }
};

#if MXTC_WAVES
struct Waves : VerilatedVcdFile {
  Waves(Vharness& harness, MxtcWaveSink sink, void* receiver) : sink(sink), receiver(receiver) {
    harness.trace(&vcd, 99);
    vcd.open("waves");
  }
  bool open(const std::string&) override { return true; }
  void close() override {}
  ssize_t write(const char* bytes, ssize_t count) override {
    sink(receiver, bytes, count);
    return count;
  }
  void dump(uint64_t picoseconds) {
    if (vcd.isOpen()) vcd.dump(picoseconds);
  }
  void end() { vcd.close(); }

  MxtcWaveSink sink;
  void* receiver;
  VerilatedVcdC vcd{this};
};
#else
struct Waves {
  Waves(Vharness&, MxtcWaveSink, void*) {}
  void dump(uint64_t) {}
  void end() {}
};
#endif

struct Model {
  Model(MxtcWaveSink sink, void* receiver) : waves(harness, sink, receiver) {}
  ~Model() {
    make_current();
    harness.final();
  }
  // Verilator finds the context through the thread, which may last have used another model's.
  void make_current() { Verilated::threadContextp(&context); }

  Context context;
  Vharness harness{&context};
  Waves waves;
  std::string error;
};

void* create(MxtcWaveSink sink, void* receiver) { return new Model(sink, receiver); }

void destroy(void* model) { delete static_cast<Model*>(model); }

void* port(void* model, const char* name, size_t* bytes) {
  Vharness& harness = static_cast<Model*>(model)->harness;
#define MXTC_PORT(member) \
  if (std::strcmp(name, #member) == 0) return *bytes = sizeof harness.member, &harness.member
  MXTC_PORT(clk_i);
  MXTC_PORT(control_i);
  MXTC_PORT(a_i);
  MXTC_PORT(b_i);
  MXTC_PORT(a_scales_i);
  MXTC_PORT(b_scales_i);
  MXTC_PORT(state_i);
  MXTC_PORT(status_o);
  MXTC_PORT(result_o);
#if MXTC_PROBES
  MXTC_PORT(scales_o);
  MXTC_PORT(products_o);
  MXTC_PORT(tree_o);
#else
  MXTC_PORT(command_i);
  MXTC_PORT(request_o);
#endif
  return nullptr;
}

const char* evaluate(void* opaque, uint64_t picoseconds) {
  Model& model = *static_cast<Model*>(opaque);
  model.make_current();
  try {
    model.harness.eval();
  } catch (const std::runtime_error& error) {
    model.error = error.what();
    return model.error.c_str();
  }
  model.waves.dump(picoseconds);
  return nullptr;
}

void end_waves(void* model) { static_cast<Model*>(model)->waves.end(); }

void write_coverage([[maybe_unused]] void* model, [[maybe_unused]] const char* path) {
#if MXTC_COVERAGE
  static_cast<Model*>(model)->context.coveragep()->write(path);
#endif
}

}  // namespace

extern "C" __attribute__((visibility("default")))
const MxtcBridge mxtc_bridge{create, destroy, port, evaluate, end_waves, write_coverage};
