#include "results/particles/analysed_result.hpp"

#include <array>
#include <cstdint>
#include <type_traits>

#include "results/particles/analysis_writer.hpp"
#include "results/particles/h5md_header.hpp"
#include "results/particles/wall_places.hpp"
#include "results/result_file.hpp"

namespace carom {
namespace {

template <class Number>
hdf5::Handle store_numbers(const hdf5::Handle& parent, const std::string& name, const hdf5::Shape& shape,
                           const Number* values) {
  hdf5::Handle dataset = hdf5::create_dataset(parent, name, hdf5::type_of(values), shape);
  if (hdf5::element_count(shape) > 0) hdf5::write(dataset, hdf5::type_of(values), values);
  return dataset;
}

/// Stores an H5MD element that has one frame.
template <class Number>
void store_element(const hdf5::Handle& parent, const std::string& name, double time, hdf5::Shape shape,
                   const Number* values, const std::string& unit = "") {
  const hdf5::Handle group = hdf5::create_group(parent, name);
  const std::int64_t step = 0;
  store_numbers(group, "step", {1}, &step);
  hdf5::set_attribute(store_numbers(group, "time", {1}, &time), "unit", time_unit, hdf5::Text::variable_length);
  shape.insert(shape.begin(), 1);
  const hdf5::Handle dataset = store_numbers(group, "value", shape, values);
  if (!unit.empty()) hdf5::set_attribute(dataset, "unit", unit, hdf5::Text::variable_length);
}

template <class Field>
auto numbers_of_field(std::span<const Particle> particles, Field Particle::* field) {
  if constexpr (std::is_arithmetic_v<Field>) {
    std::vector<Field> numbers;
    for (const Particle& particle : particles) numbers.push_back(particle.*field);
    return numbers;
  } else {
    std::vector<typename Field::value_type> numbers;
    for (const Particle& particle : particles)
      numbers.insert(numbers.end(), (particle.*field).begin(), (particle.*field).end());
    return numbers;
  }
}

void store_last_frame(const hdf5::Handle& root, const AnalysedResult& result) {
  const hdf5::Handle trajectory = hdf5::create_group(hdf5::create_group(root, "particles"), "trajectory");
  const hdf5::Handle final_state = hdf5::create_group(root, "final_state");
  const Box& box = result.box;
  const std::array<double, 9> edges = edges_of(box);
  store_element(create_h5md_box(trajectory, box), "edges", result.time, {3, 3}, edges.data(), length_unit);
  store_numbers(final_state, "time", {}, &result.time);

  const hsize_t count = result.particles.size();
  const auto store_vectors = [&](const char* name, auto field, const char* unit) {
    const auto numbers = numbers_of_field(result.particles, field);
    store_element(trajectory, name, result.time, {count, 3}, numbers.data(), unit);
    store_numbers(final_state, name, {count, 3}, numbers.data());
  };
  store_vectors("position", &Particle::position, length_unit);
  if (result.has_velocities) store_vectors("velocity", &Particle::velocity, speed_unit);
  store_vectors("image", &Particle::image, "");
  for (const hdf5::Handle* group : {&trajectory, &final_state})
    store_numbers(*group, "radius", {count}, numbers_of_field(result.particles, &Particle::radius).data());
  store_numbers(trajectory, "mass", {count}, numbers_of_field(result.particles, &Particle::mass).data());
  store_numbers(trajectory, "species", {count}, numbers_of_field(result.particles, &Particle::species).data());
}

void store_displaced_walls(const hdf5::Handle& observables, const AnalysedResult& result) {
  Bounds at_rest{{}, result.box.size};
  Bounds now = result.walls;
  for (int wall = 0; wall < 2 * result.box.dimensions; ++wall) {
    const double place = place_of_wall(wall, now);
    if (place != place_of_wall(wall, at_rest))
      store_element(observables, wall_observable(wall), result.time, {}, &place);
  }
}

}  // namespace

void write_analysed_result(const std::filesystem::path& path, const AnalysedResult& result) {
  ResultFile file(path, 64, "frames", 1, result.config, Defaults::current, result.summary.size());
  create_h5md_header(file.root());
  hdf5::set_attribute(file.parameters(), "dimension", result.box.dimensions);
  hdf5::set_attribute(file.parameters(), "units", "those of the analysed file; unit labels are nominal",
                      hdf5::Text::variable_length);
  hdf5::set_attribute(file.parameters(), "species_names", result.species_names);
  store_last_frame(file.root(), result);
  store_displaced_walls(hdf5::create_group(file.root(), "observables"), result);
  create_analyses(file.root(), result.analyses);
  write_analyses(file.root(), result.analyses);
  file.commit(1);
  file.finish(result.summary);
  file.sync();
}

}  // namespace carom
