#include "systemc/host.h"

#include "numerics/error.h"

namespace mxtc {

mxtc_error_cause Host::run(const mxtc_job& job) {
  mxtc_start(bus(), &job);
  while (!interrupt.read()) sc_core::wait(interrupt.posedge_event());
  return mxtc_acknowledge(bus());
}

uint64_t Host::access(tlm::tlm_command command, uint32_t offset, uint64_t value) {
  tlm::tlm_generic_payload payload;
  payload.set_command(command);
  payload.set_address(offset);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
  payload.set_data_length(sizeof value);
  payload.set_streaming_width(sizeof value);
  sc_core::sc_time delay;
  socket->b_transport(payload, delay);
  sc_core::wait(delay);
  if (payload.is_response_error()) {
    throw InputError("register {:#x}: {}", offset, payload.get_response_string());
  }
  return value;
}

}  // namespace mxtc
