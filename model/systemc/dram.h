// A memory with a fixed latency that grants DMI. Bandwidth is modelled at the core's DMA port.
#pragma once

#include "numerics/tensor.h"
#include "systemc/target.h"

namespace mxtc {

class Dram : public Target {
 public:
  Dram(const sc_core::sc_module_name& name, const sc_core::sc_time& latency, size_t size = 0);

  Buffer<uint8_t>& bytes() { return bytes_; }
  // Takes new contents, and withdraws the DMI pointers to the old.
  void replace(Buffer<uint8_t> bytes);

 private:
  tlm::tlm_response_status access(tlm::tlm_generic_payload& payload,
                                  const sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) override;
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override;
  unsigned bytes_in_range(const tlm::tlm_generic_payload& payload) const;

  Buffer<uint8_t> bytes_;
  bool granted_ = false;
};

}  // namespace mxtc
