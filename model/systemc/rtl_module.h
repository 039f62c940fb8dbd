// A Verilated harness of model/eda/harness, loaded from its library and clocked by SystemC.
// It takes its inputs as the clock falls. It has been reset when the constructor returns.
#pragma once

#include <cstring>
#include <exception>
#include <span>
#include <systemc>

#include "eda/harness/bridge.h"
#include "io/file.h"

namespace mxtc {

class RtlModule : public sc_core::sc_module {
 public:
  // The bits of the harnesses' control_i and status_o.
  enum Control : uint32_t {
    reset = 1 << 0,
    step_valid = 1 << 1,
    state_valid = 1 << 2,
    result_ready = 1 << 3,
    first = 1 << 4,  // these three: the dot unit
    last = 1 << 5,
    promote = 1 << 6,
    command_valid = 1 << 7,  // these two: the array
    finishes = 1 << 8,
  };
  enum Status : uint32_t {
    step_ready = 1 << 0,
    state_ready = 1 << 1,
    result_valid = 1 << 2,
    command_ready = 1 << 3,  // the array
  };
  static constexpr int load_shift = 8;  // the dot unit's register enables, within the status

  sc_core::sc_in<bool> clock{"clock"};

  SC_HAS_PROCESS(RtlModule);
  // `waves` receives a VCD file from a library that was built for that.
  RtlModule(const sc_core::sc_module_name& name, const Path& library, OutputFile* waves = nullptr);
  ~RtlModule() override { bridge_->destroy(model_); }

  // A port's storage. Throws unless it holds `count` values.
  template <class T>
  std::span<T> port(const char* name, size_t count) const {
    return {static_cast<T*>(find_port(name, count * sizeof(T))), count};
  }
  void set_control(uint32_t bits) { *control_ = bits; }
  // Throws if the model has stopped.
  uint32_t status() const {
    if (failure_) std::rethrow_exception(failure_);
    return *status_;
  }

  void write_coverage(const Path& path) const { bridge_->write_coverage(model_, path.c_str()); }
  // Writes out the waves so far, and records no more.
  void end_waves();

 private:
  void* find_port(const char* name, size_t bytes) const;
  void on_clock() { set_clock(clock.read()); }
  void set_clock(bool level);
  static void write_waves(void* module, const char* bytes, size_t count);

  OutputFile* waves_;
  // Kept for the thread that drives the clock, since SystemC would reword it.
  std::exception_ptr failure_;
  const MxtcBridge* bridge_ = nullptr;
  void* model_ = nullptr;
  uint8_t* clock_level_ = nullptr;
  uint32_t* control_ = nullptr;
  const uint32_t* status_ = nullptr;
  uint64_t edges_ = 0;
};

// The inputs of one edge of an array, or of a dot unit: a byte for each code and each scale.
class OperandPorts {
 public:
  // `name` is a or b.
  OperandPorts(const RtlModule& module, const std::string& name, int lanes, int blocks, int units);

  // Null scales, which a format without them has, leave the port as it is.
  void write(int unit, const uint8_t* codes, const uint8_t* scales) const {
    std::memcpy(&codes_[unit * lanes_], codes, lanes_);
    if (scales != nullptr) std::memcpy(&scales_[unit * blocks_], scales, blocks_);
  }

 private:
  size_t lanes_;
  size_t blocks_;
  std::span<uint8_t> codes_;
  std::span<uint8_t> scales_;
};

}  // namespace mxtc
