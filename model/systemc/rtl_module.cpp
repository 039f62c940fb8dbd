#include "systemc/rtl_module.h"

#include <dlfcn.h>

#include "numerics/error.h"

namespace mxtc {
namespace {

// Waves are drawn with a clock of 1 ns, whatever the simulation's own.
constexpr uint64_t picoseconds_per_edge = 500;

// The library stays loaded, because Verilator's thread-local storage outlives a model.
const MxtcBridge* load_bridge(const Path& library) {
  void* handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* bridge = handle != nullptr ? ::dlsym(handle, "mxtc_bridge") : nullptr;
  if (bridge == nullptr) {
    throw ToolError("cannot load the Verilated model ({}); delete {} to have it built again",
                    ::dlerror(), library.parent_path().string());
  }
  return static_cast<const MxtcBridge*>(bridge);
}

}  // namespace

RtlModule::RtlModule(const sc_core::sc_module_name& name, const Path& library, OutputFile* waves)
    : sc_module(name),
      waves_(waves),
      bridge_(load_bridge(library)),
      model_(bridge_->create(write_waves, this)) {
  clock_level_ = port<uint8_t>("clk_i", 1).data();
  control_ = port<uint32_t>("control_i", 1).data();
  status_ = port<uint32_t>("status_o", 1).data();
  set_control(reset);
  for (const bool level : {true, false, true}) set_clock(level);
  set_control(0);

  SC_METHOD(on_clock);
  sensitive << clock;
  dont_initialize();
}

void RtlModule::write_waves(void* module, const char* bytes, size_t count) {
  RtlModule& self = *static_cast<RtlModule*>(module);
  try {
    if (self.waves_ != nullptr && !self.failure_) self.waves_->write({bytes, count});
  } catch (const InputError&) {
    self.failure_ = std::current_exception();
  }
}

void RtlModule::end_waves() {
  bridge_->end_waves(model_);
  if (failure_) std::rethrow_exception(failure_);
}

void* RtlModule::find_port(const char* name, size_t bytes) const {
  size_t found_bytes = 0;
  void* storage = bridge_->port(model_, name, &found_bytes);
  // Verilator rounds a port up to a power of two of bytes, or to whole words.
  if (storage == nullptr || found_bytes < bytes) {
    throw InputError("the RTL's widths are not this configuration's: {} has {} bytes, not {}", name,
                     found_bytes, bytes);
  }
  return storage;
}

void RtlModule::set_clock(bool level) {
  *clock_level_ = level ? 1 : 0;
  if (const char* error = bridge_->evaluate(model_, edges_++ * picoseconds_per_edge)) {
    failure_ = std::make_exception_ptr(ToolError("the Verilated model stopped: {}", error));
  }
}

OperandPorts::OperandPorts(const RtlModule& module, const std::string& name, int lanes, int blocks,
                           int units)
    : lanes_(lanes),
      blocks_(blocks),
      codes_(module.port<uint8_t>((name + "_i").c_str(), lanes_ * units)),
      scales_(module.port<uint8_t>((name + "_scales_i").c_str(), blocks_ * units)) {}

}  // namespace mxtc
