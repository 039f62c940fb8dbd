// A clock that a thread turns by hand, so that it costs nothing while its unit is idle.
#pragma once

#include <systemc>

namespace mxtc {

// A cycle is: set the inputs, fall(), read the outputs, rise().
class ClockDriver {
 public:
  explicit ClockDriver(const sc_core::sc_time& period) : high_(period / 2), low_(period - high_) {}

  void fall() {
    wire.write(false);
    sc_core::wait(low_);
  }
  void rise() {
    wire.write(true);
    sc_core::wait(high_);
  }

  sc_core::sc_signal<bool> wire{"clock", true};

 private:
  sc_core::sc_time high_;
  sc_core::sc_time low_;
};

}  // namespace mxtc
