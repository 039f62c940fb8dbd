#include "systemc/dram.h"

#include <algorithm>

namespace mxtc {

Dram::Dram(const sc_core::sc_module_name& name, const sc_core::sc_time& latency, size_t size)
    : Target(name, latency), bytes_(size, 0) {}

void Dram::replace(Buffer<uint8_t> bytes) {
  if (granted_) socket->invalidate_direct_mem_ptr(0, ~sc_dt::uint64{0});
  granted_ = false;
  bytes_ = std::move(bytes);
}

unsigned Dram::bytes_in_range(const tlm::tlm_generic_payload& payload) const {
  const uint64_t first = std::min<uint64_t>(payload.get_address(), bytes_.size());
  return std::min<uint64_t>(payload.get_data_length(), bytes_.size() - first);
}

tlm::tlm_response_status Dram::access(tlm::tlm_generic_payload& payload,
                                      const sc_core::sc_time& /*delay*/) {
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return tlm::TLM_OK_RESPONSE;
  if (bytes_in_range(payload) != payload.get_data_length()) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  transport_dbg(payload);
  payload.set_dmi_allowed(true);
  return tlm::TLM_OK_RESPONSE;
}

bool Dram::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  dmi.allow_read_write();
  if (payload.get_address() >= bytes_.size()) {
    dmi.set_start_address(bytes_.size());
    dmi.set_end_address(~sc_dt::uint64{0});
    return false;
  }
  dmi.set_dmi_ptr(bytes_.data());
  dmi.set_start_address(0);
  dmi.set_end_address(bytes_.size() - 1);
  dmi.set_read_latency(latency());
  dmi.set_write_latency(latency());
  return granted_ = true;
}

unsigned Dram::transport_dbg(tlm::tlm_generic_payload& payload) {
  const unsigned count = bytes_in_range(payload);
  if (count == 0) return 0;
  uint8_t* here = bytes_.data() + payload.get_address();
  if (payload.is_read()) std::copy_n(here, count, payload.get_data_ptr());
  if (payload.is_write()) std::copy_n(payload.get_data_ptr(), count, here);
  return count;
}

}  // namespace mxtc
