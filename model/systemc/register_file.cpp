#include "systemc/register_file.h"

#include <sysc/kernel/sc_dynamic_processes.h>

#include <algorithm>
#include <cstring>

#include "systemc/job.h"

namespace mxtc {
namespace {

constexpr uint64_t interrupt_bits = MXTC_STATUS_DONE | MXTC_STATUS_ERROR;

bool is_job(uint64_t offset) { return offset >= MXTC_REG_M && offset < MXTC_REG_JOB_END; }

bool is_mapped(uint64_t offset) {
  return offset < MXTC_REG_STATE_BYTES + 8 ||
         (offset >= MXTC_REG_CONTROL && offset < MXTC_REG_ERROR_ADDRESS + 8) || is_job(offset) ||
         (offset >= MXTC_REG_CYCLES && offset < MXTC_REG_END);
}

}  // namespace

RegisterFile::RegisterFile(const sc_core::sc_module_name& name, const Config& config,
                           const sc_core::sc_time& period)
    : Target(name, period) {
  at(MXTC_REG_ID) = MXTC_ID;
  at(MXTC_REG_VERSION) = MXTC_MAP_VERSION;
  at(MXTC_REG_ROWS) = config.array.rows;
  at(MXTC_REG_COLUMNS) = config.array.columns;
  at(MXTC_REG_LANES) = config.design.datapath.lanes;
  at(MXTC_REG_SCRATCHPAD_BYTES) = config.memory.scratchpad_kib * 1024;
  at(MXTC_REG_A_FORMAT) = format_register(config.design.a);
  at(MXTC_REG_B_FORMAT) = format_register(config.design.b);
  at(MXTC_REG_OUTPUT_FORMAT) = static_cast<uint64_t>(config.design.output.format);
  at(MXTC_REG_STATE_BYTES) = state_bytes(derive_widths(config.design));

  // One process drives the line, whichever one changes the status.
  sc_core::sc_spawn_options method;
  method.spawn_method();
  method.set_sensitivity(&status_changed_);
  sc_core::sc_spawn(
      [this] { interrupt.write((at(MXTC_REG_STATUS) & at(MXTC_REG_INTERRUPT_ENABLE)) != 0); },
      "drive_interrupt", &method);
}

tlm::tlm_response_status RegisterFile::access(tlm::tlm_generic_payload& payload,
                                              const sc_core::sc_time& delay) {
  const uint64_t address = payload.get_address();
  const unsigned length = payload.get_data_length();
  if (!is_mapped(address)) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  if (length != 4 && length != 8) return tlm::TLM_BURST_ERROR_RESPONSE;
  if (address % length != 0) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  if (!payload.is_write() || is_job(address)) {
    transport_dbg(payload);
    return tlm::TLM_OK_RESPONSE;
  }

  const uint64_t offset = address & ~uint64_t{7};
  if (offset < MXTC_REG_CONTROL || offset > MXTC_REG_INTERRUPT_ENABLE) {
    return tlm::TLM_COMMAND_ERROR_RESPONSE;
  }
  if (address != offset) return tlm::TLM_OK_RESPONSE;  // these have no bits in their upper half
  const uint8_t bits = *payload.get_data_ptr();
  if (offset == MXTC_REG_STATUS) {
    at(offset) &= ~(bits & interrupt_bits);
  } else if (offset == MXTC_REG_INTERRUPT_ENABLE) {
    at(offset) = bits & interrupt_bits;
  } else if ((bits & MXTC_CONTROL_RESET) != 0) {
    reset();
  } else if ((bits & MXTC_CONTROL_START) != 0) {
    start(delay);
  }
  status_changed_.notify(sc_core::SC_ZERO_TIME);
  return tlm::TLM_OK_RESPONSE;
}

bool RegisterFile::get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& dmi) {
  dmi.init();
  dmi.allow_read_write();  // with `false`: neither is granted, anywhere
  return false;
}

// Reads any register, and writes those of the job, which do nothing until START.
unsigned RegisterFile::transport_dbg(tlm::tlm_generic_payload& payload) {
  const uint64_t address = payload.get_address();
  const auto reachable = payload.is_write() ? is_job : is_mapped;
  unsigned count = 0;
  while (count < payload.get_data_length() && reachable(address + count)) ++count;
  if (count == 0) return 0;
  if (payload.is_read()) std::copy_n(bytes_at(address), count, payload.get_data_ptr());
  if (payload.is_write()) std::copy_n(payload.get_data_ptr(), count, bytes_at(address));
  return count;
}

void RegisterFile::start(const sc_core::sc_time& delay) {
  if ((at(MXTC_REG_STATUS) & MXTC_STATUS_BUSY) != 0) return raise(MXTC_ERROR_START_WHILE_BUSY, 0);
  std::memcpy(&job_, bytes_at(MXTC_REG_M), sizeof job_);
  std::fill(values_.begin() + MXTC_REG_CYCLES / 8, values_.end(), 0);
  at(MXTC_REG_STATUS) = MXTC_STATUS_BUSY;
  at(MXTC_REG_ERROR_CAUSE) = MXTC_ERROR_NONE;
  at(MXTC_REG_ERROR_ADDRESS) = 0;
  abandoned_ = false;
  started_.notify(delay);
}

void RegisterFile::raise(mxtc_error_cause cause, uint64_t address) {
  at(MXTC_REG_STATUS) |= MXTC_STATUS_ERROR;
  at(MXTC_REG_ERROR_CAUSE) = cause;
  at(MXTC_REG_ERROR_ADDRESS) = address;
}

void RegisterFile::count(mxtc_register counter, uint64_t amount) {
  if (!abandoned_) at(counter) += amount;
}

void RegisterFile::finish(mxtc_error_cause cause, uint64_t address) {
  at(MXTC_REG_STATUS) &= interrupt_bits;
  if (abandoned_) return;
  if (cause == MXTC_ERROR_NONE) {
    at(MXTC_REG_STATUS) |= MXTC_STATUS_DONE;
  } else {
    raise(cause, address);
  }
  status_changed_.notify(sc_core::SC_ZERO_TIME);
}

// BUSY lasts until the transactions under way have ended.
void RegisterFile::reset() {
  const uint64_t busy = at(MXTC_REG_STATUS) & MXTC_STATUS_BUSY;
  std::fill(values_.begin() + MXTC_REG_CONTROL / 8, values_.end(), 0);
  at(MXTC_REG_STATUS) = busy;
  abandoned_ = true;
  status_changed_.notify(sc_core::SC_ZERO_TIME);
}

}  // namespace mxtc
