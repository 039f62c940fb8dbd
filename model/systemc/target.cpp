#include "systemc/target.h"

#include <sysc/kernel/sc_dynamic_processes.h>

namespace mxtc {

using sc_core::sc_time;

Target::Target(const sc_core::sc_module_name& name, const sc_time& latency)
    : sc_module(name), latency_(latency) {
  socket.bind(*this);
  sc_core::sc_spawn([this] { respond(); }, "respond");
}

void Target::execute(tlm::tlm_generic_payload& payload, const sc_time& delay) {
  if (payload.get_byte_enable_ptr() != nullptr) {
    payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  } else if (payload.get_streaming_width() < payload.get_data_length()) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  } else {
    payload.set_response_status(access(payload, delay));
  }
}

void Target::b_transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
  delay += latency_;
  execute(payload, delay);
}

tlm::tlm_sync_enum Target::nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                           sc_time& delay) {
  if (phase == tlm::BEGIN_REQ) {
    if (payload.has_mm()) payload.acquire();
    responses_.notify(payload, delay + latency_);
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }
  if (phase == tlm::END_RESP) {
    response_ended_.notify(delay);
    return tlm::TLM_COMPLETED;
  }
  return tlm::TLM_ACCEPTED;  // an ignorable phase
}

// One response at a time, as the base protocol's exclusion rule asks.
void Target::respond() {
  for (;;) {
    tlm::tlm_generic_payload* payload = responses_.get_next_transaction();
    if (payload == nullptr) {
      wait(responses_.get_event());
      continue;
    }
    execute(*payload, sc_core::SC_ZERO_TIME);
    const bool managed = payload->has_mm();
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_time delay;
    if (socket->nb_transport_bw(*payload, phase, delay) == tlm::TLM_ACCEPTED) {
      wait(response_ended_);
    } else {
      wait(delay);
    }
    if (managed) payload->release();
  }
}

}  // namespace mxtc
