// The C interface between mxtc and a Verilated harness in a shared library.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

using MxtcWaveSink = void (*)(void* receiver, const char* bytes, size_t count);

struct MxtcBridge {
  // Registers start with random contents. `sink` is called only in a build that has waves.
  void* (*create)(MxtcWaveSink sink, void* receiver);
  void (*destroy)(void* model);
  // A port's storage, least significant byte first; null if there is no such port.
  void* (*port)(void* model, const char* name, size_t* bytes);
  // Returns Verilator's message if the model stops, and otherwise null.
  const char* (*evaluate)(void* model, uint64_t picoseconds);
  void (*end_waves)(void* model);
  void (*write_coverage)(void* model, const char* path);
};
}
