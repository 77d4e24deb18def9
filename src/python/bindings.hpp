#pragma once

#include <pybind11/pybind11.h>

// The module carom._core, which the Python package wraps. python/carom/_core.pyi lists what it holds.
namespace carom::python {

void bind_analyses(pybind11::module_& module);
void bind_runs(pybind11::module_& module);
void bind_stepper(pybind11::module_& module);

}  // namespace carom::python
