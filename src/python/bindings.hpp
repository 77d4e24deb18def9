#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <functional>

// The module carom._core, which the Python package wraps. python/carom/_core.pyi lists what it holds.
namespace carom::python {

void bind_runs(pybind11::module_& module);
void bind_stepper(pybind11::module_& module);

/// Runs `work` on another thread, without the interpreter's lock, while this one looks for signals. If their handler
/// raises, as on Ctrl-C, the flag is set, and that exception is thrown once `work` has ended.
void run_interruptibly(const std::function<void(const std::atomic<bool>& is_interrupted)>& work);

/// Without the interpreter's lock.
bool signal_handler_has_raised();

}  // namespace carom::python
