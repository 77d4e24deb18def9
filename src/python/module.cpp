#include <chrono>
#include <future>
#include <string>

#include "carom/core/error.hpp"
#include "carom/core/version.hpp"
#include "python/bindings.hpp"

namespace py = pybind11;

namespace carom::python {
namespace {

/// A message may quote bytes of a file, or of its name, that are not UTF-8.
void raise_as(const char* type, const std::string& message) {
  const auto text =
      py::reinterpret_steal<py::object>(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "backslashreplace"));
  py::set_error(py::module_::import("carom._errors").attr(type), text);
}

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11 fixes the type.
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as("InputError", error.what());
  } catch (const RunError& error) {
    raise_as("RunError", error.what());
  }
}

}  // namespace

bool signal_handler_has_raised() {
  const py::gil_scoped_acquire locked;
  return PyErr_CheckSignals() != 0;
}

void run_interruptibly(const std::function<void(const std::atomic<bool>& is_interrupted)>& work) {
  std::atomic<bool> is_interrupted = false;
  std::future<void> done = std::async(std::launch::async, [&] { work(is_interrupted); });
  {
    const py::gil_scoped_release unlocked;
    while (done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      if (!is_interrupted) is_interrupted = signal_handler_has_raised();
    }
  }
  if (is_interrupted) throw py::error_already_set();
  done.get();
}

}  // namespace carom::python

// NOLINTNEXTLINE: the macro's code is pybind11's.
PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(carom::python::translate);
  module.def("version", carom::version);
  carom::python::bind_runs(module);
  carom::python::bind_stepper(module);
}
