// Binds Stepper, with its particles as NumPy arrays. The Python package checks their shapes, and keeps two threads from
// using one Stepper at once.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/stopwatch.hpp"
#include "formats/start_file.hpp"
#include "particles/state/geometry.hpp"
#include "python/bindings.hpp"
#include "python/unlocked.hpp"
#include "results/particles/obstacle_rows.hpp"
#include "run/particles/stepper.hpp"
#include "run/particles/summary_json.hpp"
#include "scenario/document.hpp"

namespace py = pybind11;

namespace carom::python {
namespace {

using ParticleArray = py::array_t<Particle, py::array::c_style>;

std::vector<Particle> copy_of(const ParticleArray& array) { return {array.data(), array.data() + array.size()}; }

/// It has three columns, and a row for each particle or none at all.
using VectorArray = py::array_t<double, py::array::c_style>;

std::vector<Vec3> vectors_of(const VectorArray& array) {
  const auto rows = array.unchecked<2>();
  std::vector<Vec3> vectors(static_cast<std::size_t>(rows.shape(0)));
  for (py::ssize_t row = 0; row < rows.shape(0); ++row) vectors[row] = {rows(row, 0), rows(row, 1), rows(row, 2)};
  return vectors;
}

/// `given` names the fields of `particles` that the user has set, beside the position. The others are ignored.
StartFile start_from_arrays(const ParticleArray& particles, int dimensions, const std::vector<std::string>& given,
                            const std::vector<std::string>& species_labels, const VectorArray& angular_velocities) {
  const auto is_given = [&](const char* field) { return std::ranges::count(given, field) > 0; };
  StartFile start;
  start.particles = copy_of(particles);
  start.angular_velocities = vectors_of(angular_velocities);
  start.species_labels = species_labels;
  start.has_z = dimensions == 3;
  start.has_velocities = is_given("velocity");
  start.has_radii = is_given("radius");
  start.has_masses = is_given("mass");
  return start;
}

std::unique_ptr<Stepper> make_stepper(const Scenario& scenario, const Execution& execution, StartFile* arrays) {
  std::unique_ptr<Stepper> stepper;
  run_interruptibly([&](const std::atomic<bool>& is_interrupted) {
    ParticleScenario read = read_for_stepping(scenario.document(), arrays);
    read.start.recipe.means.should_stop = [&] { return is_interrupted.load(); };
    stepper = std::make_unique<Stepper>(std::move(read), execution);
  });
  return stepper;
}

void advance_stepper(Stepper& stepper, double time) {
  bool is_interrupted = false;
  {
    const Unlocked unlocked;
    // Taking the interpreter's lock can mean waiting for another thread, so it is not done at every step.
    Stopwatch since_last_look;
    stepper.advance_to(time, [&] {
      if (since_last_look.seconds() < 0.1) return true;
      is_interrupted = must_return_to_python();
      since_last_look = {};
      return !is_interrupted;
    });
  }
  if (is_interrupted) throw py::error_already_set();
}

ParticleArray read_particles(const Stepper& stepper) {
  ParticleArray array(static_cast<py::ssize_t>(stepper.simulation().size()));
  const std::span into(array.mutable_data(), stepper.simulation().size());
  const Unlocked unlocked;
  stepper.simulation().read(0, into);
  return array;
}

VectorArray read_angular_velocities(const Stepper& stepper) {
  VectorArray array({static_cast<py::ssize_t>(stepper.simulation().size()), py::ssize_t{3}});
  double* into = array.mutable_data();
  const Unlocked unlocked;
  for (const Vec3& spin : stepper.simulation().angular_velocities()) into = std::ranges::copy(spin, into).out;
  return array;
}

py::array_t<bool> read_asleep(const Stepper& stepper) {
  py::array_t<bool> array(static_cast<py::ssize_t>(stepper.simulation().size()));
  bool* const into = array.mutable_data();
  const Unlocked unlocked;
  std::ranges::copy(stepper.simulation().asleep(), into);
  return array;
}

py::array_t<std::int32_t> bonded_pairs_of(const Stepper& stepper) {
  const std::span<const Bond> bonds = stepper.simulation().bonds();
  py::array_t<std::int32_t> array({std::ssize(bonds), py::ssize_t{2}});
  std::int32_t* into = array.mutable_data();
  for (const Bond& bond : bonds) into = std::ranges::copy(std::array{bond.first, bond.second}, into).out;
  return array;
}

std::array<bool, 3> periodic_axes_of(const Stepper& stepper) {
  const Box& box = stepper.simulation().box();
  return {is_periodic(box, 0), is_periodic(box, 1), is_periodic(box, 2)};
}

/// A row for each obstacle that is active, with its index first.
py::list obstacles_of(const Stepper& stepper) {
  const std::vector<ObstacleRow> shapes = rows_of(stepper.simulation().obstacles());
  const ObstacleRole usual;
  std::vector<const ObstacleRole*> roles(shapes.size(), &usual);
  for (const ObstacleRole& role : stepper.simulation().conditions().obstacles)
    std::fill_n(roles.begin() + static_cast<std::ptrdiff_t>(role.first), role.count, &role);
  py::list rows;
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const ObstacleRow& row = shapes[index];
    const ObstacleRole& role = *roles[index];
    if (!role.active) continue;
    rows.append(py::make_tuple(index, row.shape, row.first, row.second, row.radius, row.inside, row.triangles,
                               role.absorbs, role.temperature, role.species));
  }
  return rows;
}

py::list walls_of(const Stepper& stepper) {
  py::list rows;
  for (const Wall& wall : stepper.simulation().conditions().walls)
    rows.append(py::make_tuple(wall.velocity, wall.pressure, wall.temperature, wall.absorbs));
  return rows;
}

py::list sources_of(const Stepper& stepper) {
  py::list rows;
  for (const ParticleSource& source : stepper.simulation().conditions().sources)
    rows.append(py::make_tuple(source.species, source.from, source.to, source.is_round, source.rate, source.recycles));
  return rows;
}

py::array_t<std::int32_t> read_ids(const Stepper& stepper) {
  const std::vector<std::int32_t> ids = stepper.simulation().labels();
  return py::array_t<std::int32_t>(std::ssize(ids), ids.data());
}

/// Only the package's lazy import of NumPy calls this, so the command line starts without it.
py::dtype particle_type() {
  static bool is_registered = false;
  if (!std::exchange(is_registered, true)) {
    PYBIND11_NUMPY_DTYPE(Particle, position, velocity, radius, mass, species, image);  // NOLINT: pybind11's code.
  }
  return py::dtype::of<Particle>();
}

}  // namespace

void bind_stepper(py::module_& module) {
  module.def("particle_type", particle_type);
  py::class_<StartFile>(module, "Start").def(py::init(&start_from_arrays));
  const py::call_guard<Unlocked> unlocked;
  py::class_<Stepper>(module, "Stepper")
      .def(py::init(&make_stepper))
      .def("advance_to", advance_stepper)
      .def("time", &Stepper::time)
      .def("species_names", &Stepper::species_names)
      .def(
          "summary", [](const Stepper& self) { return to_text(summary_json(self.summary())); }, unlocked)
      .def("collisions", &Stepper::collisions)
      .def("dimensions", [](const Stepper& self) { return self.simulation().box().dimensions; })
      .def("size", [](const Stepper& self) { return self.simulation().size(); })
      .def("box_size", [](const Stepper& self) { return self.simulation().box().size; })
      .def("bounds",
           [](const Stepper& self) {
             const Bounds bounds = self.simulation().bounds();
             return std::array{bounds.low, bounds.high};
           })
      .def("periodic", periodic_axes_of)
      .def("obstacles", obstacles_of)
      .def("walls", walls_of)
      .def("sources", sources_of)
      .def("tilt", [](const Stepper& self) { return self.simulation().box().tilt; })
      .def("shear_rate", [](const Stepper& self) { return self.simulation().conditions().shear_rate; })
      .def("ids", read_ids)
      .def("gravity", [](const Stepper& self) { return self.simulation().box().gravity; })
      .def("particles", read_particles)
      .def("angular_velocities", read_angular_velocities)
      .def("asleep", read_asleep)
      .def("bonds", bonded_pairs_of)
      .def(
          "restart_averages", [](Stepper& self) { self.simulation().restart_averages(); }, unlocked)
      .def(
          "set_gravity", [](Stepper& self, const Vec3& gravity) { self.simulation().set_gravity(gravity); }, unlocked)
      .def("set_velocities",
           [](Stepper& self, const ParticleArray& particles) {
             std::vector<Vec3> velocities(static_cast<std::size_t>(particles.size()));
             std::ranges::transform(std::span(particles.data(), velocities.size()), velocities.begin(),
                                    &Particle::velocity);
             const Unlocked released;
             self.simulation().set_velocities(velocities);
           })
      .def("set_angular_velocities",
           [](Stepper& self, const VectorArray& angular_velocities) {
             const std::vector<Vec3> spins = vectors_of(angular_velocities);
             const Unlocked released;
             self.simulation().set_angular_velocities(spins);
           })
      .def("set_particles", [](Stepper& self, const ParticleArray& particles, const VectorArray& angular_velocities) {
        std::vector<Particle> copy = copy_of(particles);
        std::vector<Vec3> spins = vectors_of(angular_velocities);
        const Unlocked released;
        self.set_particles(std::move(copy), std::move(spins));
      });
}

}  // namespace carom::python
