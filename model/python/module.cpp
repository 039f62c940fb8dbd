#include "numerics/error.h"
#include "python/bindings.h"

NB_MODULE(_core, module) {
  using namespace mxtc::python;
  module.attr("version") = MXTC_VERSION;
  const nb::exception<mxtc::InputError> input_error(module, "InputError", PyExc_ValueError);
  bind_config(module);
  bind_tensors(module);
  bind_arithmetic(module);
}
