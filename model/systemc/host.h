// A processor stand-in that reaches a core's registers for the driver in mxtc_driver.h.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <systemc>

#include "systemc/mxtc_driver.h"

namespace mxtc {

class Host : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Host> socket{"socket"};
  sc_core::sc_in<bool> interrupt{"interrupt"};

  explicit Host(const sc_core::sc_module_name& name) : sc_module(name) {}

  // All of these wait, so they are for a SystemC thread.
  const mxtc_bus* bus() const { return &bus_; }
  uint64_t read(uint32_t offset) { return access(tlm::TLM_READ_COMMAND, offset, 0); }
  void write(uint32_t offset, uint64_t value) { access(tlm::TLM_WRITE_COMMAND, offset, value); }
  // Starts the job, waits for the interrupt and acknowledges it.
  mxtc_error_cause run(const mxtc_job& job);

 private:
  uint64_t access(tlm::tlm_command command, uint32_t offset, uint64_t value);

  mxtc_bus bus_{this,
                [](void* host, uint32_t offset) { return static_cast<Host*>(host)->read(offset); },
                [](void* host, uint32_t offset, uint64_t value) {
                  static_cast<Host*>(host)->write(offset, value);
                }};
};

}  // namespace mxtc
