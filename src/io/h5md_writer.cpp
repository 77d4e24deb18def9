#include "io/h5md_writer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "carom/core/version.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

using hdf5::Handle;
using hdf5::Shape;
using hdf5::Text;

// Labels that make readers rescale nothing. The numbers are in the scenario's own units.
const char* const time_unit = "ps";
const char* const length_unit = "Angstrom";
const char* const speed_unit = "Angstrom ps-1";

/// The same names in every frame. What is undefined for now is NaN.
std::vector<std::pair<std::string, double>> real_observables(const Simulation& simulation, const Observables& now) {
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  std::vector<std::pair<std::string, double>> values{{"temperature", now.temperature.value_or(undefined)},
                                                     {"kinetic_energy", now.kinetic_energy},
                                                     {"potential_energy", now.potential_energy},
                                                     {"total_energy", now.kinetic_energy + now.potential_energy}};
  for (int axis = 0; axis < simulation.box().dimensions; ++axis) {
    values.emplace_back(std::string("momentum_") + axis_names[axis], now.momentum[axis]);
  }
  return values;
}

template <class Number, class Member>
std::vector<Number> column_of(std::span<const Particle> particles, Member Particle::* member) {
  constexpr std::size_t width = std::is_arithmetic_v<Member> ? 1 : 3;
  static_assert(sizeof(Member) == width * sizeof(Number));
  std::vector<Number> values(particles.size() * width);
  for (std::size_t k = 0; k < particles.size(); ++k) {
    std::memcpy(&values[k * width], &(particles[k].*member), sizeof(Member));
  }
  return values;
}

/// Rows of a dataset of fixed shape.
template <class Number>
void write_rows(const Handle& dataset, std::size_t first, const std::vector<Number>& values) {
  Shape count = hdf5::shape_of(dataset);
  count.front() = values.size() / (count.size() > 1 ? count[1] : 1);
  Shape start(count.size());
  start.front() = first;
  hdf5::write(dataset, hdf5::type_of(values.data()), values.data(), start, count);
}

void create_header(const Handle& file) {
  const Handle h5md = hdf5::create_group(file, "h5md");
  constexpr std::array<std::int32_t, 2> h5md_version{1, 1};
  hdf5::set_attribute(h5md, "version", H5T_NATIVE_INT32, h5md_version.data(), {2});
  hdf5::set_attribute(hdf5::create_group(h5md, "author"), "name", "unknown", Text::fixed_length);
  const Handle creator = hdf5::create_group(h5md, "creator");
  hdf5::set_attribute(creator, "name", "carom", Text::fixed_length);
  hdf5::set_attribute(creator, "version", std::string(version()), Text::fixed_length);
}

hsize_t most_chunks(hsize_t particles, hsize_t frames) {
  hsize_t most = 0;
  for (const Shape& row_shape : {Shape{particles, 3}, Shape{3, 3}, Shape{}}) {
    for (const std::size_t element_bytes : {4, 8})
      most = std::max(most, ChunkPlan(row_shape, element_bytes, frames).chunk_count);
  }
  return most;
}

}  // namespace

template <class Use>
void H5mdWriter::for_pieces(const Use& use) {
  for (std::size_t first = 0; first < simulation_.size(); first += piece_.size()) {
    const std::span particles = std::span(piece_).first(std::min(piece_.size(), simulation_.size() - first));
    simulation_.read(first, particles);
    use(first, std::span<const Particle>(particles));
  }
}

H5mdWriter::H5mdWriter(const std::filesystem::path& path, const Simulation& simulation, const H5mdLayout& layout)
    : simulation_(simulation),
      planned_frames_(layout.planned_frames),
      file_(path, most_chunks(simulation.size(), layout.planned_frames), "frames", layout.planned_frames,
            layout.config),
      piece_(std::min<std::size_t>(simulation.size(), 16384)) {
  create_header(file_.root());
  create_trajectory(layout);
  create_observables();
  create_parameters(layout);
  create_final_state();
}

void H5mdWriter::add_element(const Handle& parent, const std::string& name, hid_t type, const Shape& row_shape,
                             const std::string& unit) {
  const Handle group = hdf5::create_group(parent, name);
  const auto add_series = [&](const std::string& key, const std::string& dataset, hid_t series_type,
                              const Shape& shape) -> auto& {
    return series_.try_emplace(key, group, dataset, series_type, shape, planned_frames_).first->second.dataset();
  };
  if (series_.empty()) {
    add_series("step", "step", H5T_STD_I64LE, {});
    hdf5::set_attribute(add_series("time", "time", H5T_IEEE_F64LE, {}), "unit", time_unit, Text::variable_length);
  } else {
    for (const char* shared : {"step", "time"}) hdf5::link(series_.at(shared).dataset(), group, shared);
  }
  const Handle& values = add_series(name, "value", type, row_shape);
  if (!unit.empty()) hdf5::set_attribute(values, "unit", unit, Text::variable_length);
}

void H5mdWriter::create_trajectory(const H5mdLayout& layout) {
  const Handle trajectory = hdf5::create_group(hdf5::create_group(file_.root(), "particles"), "trajectory");
  const Handle box = hdf5::create_group(trajectory, "box");
  hdf5::set_attribute(box, "dimension", 3);
  std::array<std::string, 3> boundaries;
  for (int axis = 0; axis < 3; ++axis) boundaries[axis] = is_periodic(simulation_.box(), axis) ? "periodic" : "none";
  hdf5::set_attribute(box, "boundary", boundaries);
  add_element(box, "edges", H5T_IEEE_F64LE, {3, 3}, length_unit);

  const hsize_t count = simulation_.size();
  const FrameFields& fields = layout.fields;
  const hid_t real = fields.single_precision ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
  if (fields.position) add_element(trajectory, "position", real, {count, 3}, length_unit);
  if (fields.velocity) add_element(trajectory, "velocity", real, {count, 3}, speed_unit);
  if (fields.image) add_element(trajectory, "image", H5T_STD_I32LE, {count, 3});

  const Handle radius = hdf5::create_dataset(trajectory, "radius", H5T_IEEE_F64LE, {count});
  const Handle mass = hdf5::create_dataset(trajectory, "mass", H5T_IEEE_F64LE, {count});
  const Handle species = hdf5::create_dataset(trajectory, "species", H5T_STD_I32LE, {count});
  for_pieces([&](std::size_t first, std::span<const Particle> particles) {
    write_rows(radius, first, column_of<double>(particles, &Particle::radius));
    write_rows(mass, first, column_of<double>(particles, &Particle::mass));
    write_rows(species, first, column_of<std::int32_t>(particles, &Particle::species));
  });
}

void H5mdWriter::create_observables() {
  const Handle observables = hdf5::create_group(file_.root(), "observables");
  for (const auto& [name, value] : real_observables(simulation_, {}))
    add_element(observables, name, H5T_IEEE_F64LE, {});
  for (const char* name : {"collisions", "wall_collisions"}) add_element(observables, name, H5T_STD_I64LE, {});
}

void H5mdWriter::create_parameters(const H5mdLayout& layout) {
  const Handle& parameters = file_.parameters();
  hdf5::set_attribute(parameters, "dimension", simulation_.box().dimensions);
  hdf5::set_attribute(parameters, "units",
                      "those of the scenario, with Boltzmann's constant 1; unit labels are nominal",
                      Text::variable_length);
  hdf5::set_attribute(parameters, "species_names", layout.species_names);
}

void H5mdWriter::create_final_state() {
  const Handle group = hdf5::create_group(file_.root(), "final_state");
  const Shape shape{simulation_.size(), 3};
  hdf5::create_dataset(group, "time", H5T_IEEE_F64LE, {});
  hdf5::create_dataset(group, "position", H5T_IEEE_F64LE, shape);
  hdf5::create_dataset(group, "velocity", H5T_IEEE_F64LE, shape);
  hdf5::create_dataset(group, "image", H5T_STD_I32LE, shape);
}

void H5mdWriter::write_frame() {
  series_.at("step").append_one(frames_);
  series_.at("time").append_one(simulation_.time());

  // A zero edge would make readers drop the box.
  const Box& box = simulation_.box();
  const std::array<double, 9> edges{box.size[0], 0, 0, 0, box.size[1], 0, 0, 0, box.dimensions == 2 ? 1 : box.size[2]};
  series_.at("edges").append<double>(edges);

  const Observables now = simulation_.observables();
  for (const auto& [name, value] : real_observables(simulation_, now)) series_.at(name).append_one(value);
  series_.at("collisions").append_one(now.collisions);
  series_.at("wall_collisions").append_one(now.wall_collisions);

  const bool has_position = series_.contains("position");
  const bool has_velocity = series_.contains("velocity");
  if (has_position || has_velocity) {
    for_pieces([&](std::size_t /*first*/, std::span<const Particle> particles) {
      if (has_position) series_.at("position").append<double>(column_of<double>(particles, &Particle::position));
      if (has_velocity) series_.at("velocity").append<double>(column_of<double>(particles, &Particle::velocity));
      if (const auto image = series_.find("image"); image != series_.end()) {
        image->second.append<std::int32_t>(column_of<std::int32_t>(particles, &Particle::image));
      }
    });
  }
  ++frames_;
}

void H5mdWriter::commit_if_due() {
  if (file_.commit_is_due(frames_)) commit();
}

void H5mdWriter::commit() {
  for (auto& [name, series] : series_) series.flush();
  file_.commit(frames_);
}

void H5mdWriter::finish(const std::string& summary) {
  commit();
  const Handle position = hdf5::open(file_.root(), "final_state/position");
  const Handle velocity = hdf5::open(file_.root(), "final_state/velocity");
  const Handle image = hdf5::open(file_.root(), "final_state/image");
  for_pieces([&](std::size_t first, std::span<const Particle> particles) {
    write_rows(position, first, column_of<double>(particles, &Particle::position));
    write_rows(velocity, first, column_of<double>(particles, &Particle::velocity));
    write_rows(image, first, column_of<std::int32_t>(particles, &Particle::image));
  });
  const double time = simulation_.time();
  hdf5::write(hdf5::open(file_.root(), "final_state/time"), hdf5::type_of(&time), &time);
  file_.finish(summary);
}

}  // namespace carom
