// Binds what the package needs to read analyses, and to colour balls by their order.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "carom/core/error.hpp"
#include "python/bindings.hpp"
#include "python/unlocked.hpp"
#include "results/analysis_settings.hpp"
#include "results/particles/frame_order.hpp"
#include "scenario/document.hpp"

namespace py = pybind11;

namespace carom::python {
namespace {

py::tuple order_of_positions(const Scenario& scenario, const py::array_t<double>& positions,
                             const std::vector<double>& sides, const std::vector<bool>& periodic, double tilt) {
  const auto rows = positions.unchecked<2>();
  Box box{.dimensions = rows.shape(1) == 2 ? 2 : 3, .size = {1, 1, 1}, .tilt = tilt};
  if (rows.shape(1) != box.dimensions) throw InputError("positions must have 2 or 3 columns");
  std::vector<Particle> particles(static_cast<std::size_t>(rows.shape(0)));
  for (int axis = 0; axis < box.dimensions; ++axis) {
    box.size[axis] = sides.at(axis);
    box.boundary[axis] = periodic.at(axis) ? Boundary::periodic : Boundary::walls;
    for (py::ssize_t id = 0; id < rows.shape(0); ++id) particles[id].position[axis] = rows(id, axis);
  }
  // The search takes the first radius as the least spacing, and the default would not suit a box in small units.
  if (particles.empty()) return py::make_tuple(py::array_t<double>(0), py::array_t<std::uint8_t>(0));
  particles.front().radius = 1e-9 * box.size[0];

  std::optional<LocalOrder> local;
  {
    const Unlocked unlocked;
    OneThread workers;
    local = order_in_frame(particles, box, order_rule_of(scenario.document().root), workers);
  }
  if (!local) throw InputError("this frame has no local order: its positions do not fit its box, or its cutoff");
  return py::make_tuple(py::array_t<double>(rows.shape(0), local->order.data()),
                        py::array_t<std::uint8_t>(rows.shape(0), local->is_crystalline.data()));
}

}  // namespace

void bind_analyses(py::module_& module) {
  module.def("local_order", order_of_positions);
  module.def("last_stage_of_analysis", [](const Scenario& scenario, const std::string& kind) {
    const std::optional<AnalysisSettings> settings = settings_of_analysis(scenario.document().root, kind);
    return settings ? settings->stage : last_stage_of(scenario.document().root);
  });
}

}  // namespace carom::python
