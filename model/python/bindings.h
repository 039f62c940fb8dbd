// The parts of mxtc._core. The package's Python files give them their public names and defaults.
#pragma once

#include <nanobind/nanobind.h>

namespace mxtc::python {

namespace nb = nanobind;

void bind_config(nb::module_& module);
void bind_tensors(nb::module_& module);
void bind_arithmetic(nb::module_& module);

}  // namespace mxtc::python
