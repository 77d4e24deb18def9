#include <string>

#include "carom/core/error.hpp"
#include "carom/core/version.hpp"
#include "python/bindings.hpp"
#include "python/unlocked.hpp"

namespace py = pybind11;

namespace carom::python {
namespace {

/// Raises one of the package's exceptions. Bytes that are not UTF-8 are escaped, since a message may quote a file or
/// its name.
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

}  // namespace carom::python

// NOLINTNEXTLINE: the macro's code is pybind11's.
PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(carom::python::translate);
  carom::python::end_work_at_exit();
  module.def("version", carom::version);
  carom::python::bind_runs(module);
  carom::python::bind_stepper(module);
  carom::python::bind_analyses(module);
}
