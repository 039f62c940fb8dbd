// A base-protocol target with a fixed latency, for blocking and four-phase initiators alike.
#pragma once

#include <tlm_utils/peq_with_get.h>

#include <systemc>
#include <tlm>

namespace mxtc {

class Target : public sc_core::sc_module, protected tlm::tlm_fw_transport_if<> {
 public:
  tlm::tlm_target_socket<> socket{"socket"};

 protected:
  Target(const sc_core::sc_module_name& name, const sc_core::sc_time& latency);

  // Carries out a transaction that takes effect `delay` from now. Byte enables and streaming have
  // been refused already.
  virtual tlm::tlm_response_status access(tlm::tlm_generic_payload& payload,
                                          const sc_core::sc_time& delay) = 0;
  const sc_core::sc_time& latency() const { return latency_; }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void execute(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay);
  void respond();

  sc_core::sc_time latency_;
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> responses_{"responses"};
  sc_core::sc_event response_ended_;
};

}  // namespace mxtc
