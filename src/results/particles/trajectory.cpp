#include "results/particles/trajectory.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "particles/state/geometry.hpp"
#include "results/particles/flow_conditions.hpp"
#include "results/particles/wall_places.hpp"

namespace carom {
namespace {

/// Fills one field of every particle from consecutive rows of a dataset, the first of them `first_row`.
template <class Number, class Field>
void read_rows_into(const hdf5::Handle& dataset, hsize_t first_row, std::span<Particle> into, Field Particle::* field) {
  constexpr std::size_t width = std::is_arithmetic_v<Field> ? 1 : 3;
  static_assert(sizeof(Field) == width * sizeof(Number));
  std::vector<Number> values(width * into.size());
  hdf5::read_flat(dataset, hdf5::type_of(values.data()), values.data(), width * first_row, values.size());
  for (std::size_t k = 0; k < into.size(); ++k) std::memcpy(&(into[k].*field), &values[width * k], sizeof(Field));
}

}  // namespace

Trajectory::Trajectory(const std::vector<RunPart>& parts) {
  for (const RunPart& part : parts) {
    const hdf5::Handle file = hdf5::open_file(part.path.string());
    segments_.push_back({part.path, hdf5::open(file, "particles/trajectory"),
                         static_cast<std::size_t>(part.rows.frames),
                         static_cast<hsize_t>(std::get<TrajectoryContents>(part.contents.details).slots)});
    frames_ += segments_.back().frames;
    if (&part != &parts.back()) continue;
    species_names_ = hdf5::texts_attribute(hdf5::open(file, "parameters"), "species_names");
    if (hdf5::exists(file, "parameters/inertia")) {
      inertia_.resize(species_names_.size());
      hdf5::read_flat(hdf5::open(file, "parameters/inertia"), H5T_NATIVE_DOUBLE, inertia_.data(), 0, inertia_.size());
    }
    stages_ = read_flow_conditions(hdf5::open(file, "parameters"));
    if (part.contents.complete) final_state_ = hdf5::open(file, "final_state");
  }
  const auto& contents = std::get<TrajectoryContents>(parts.front().contents.details);
  size_ = static_cast<std::size_t>(contents.particles);
  changes_number_ = contents.changes_number;
  if (changes_number_) read_sizes();
  box_.dimensions = contents.dimensions == 2 ? 2 : 3;

  const Place first = place_of(0);
  radii_change_ = hdf5::is_group(hdf5::open(first.group, "radius"));
  species_change_ = hdf5::is_group(hdf5::open(first.group, "species"));
  std::array<double, 9> edges{};
  hdf5::read_flat(hdf5::open(first.group, "box/edges/value"), H5T_NATIVE_DOUBLE, edges.data(), 0, edges.size());
  const std::vector<std::string> boundary = hdf5::texts_attribute(hdf5::open(first.group, "box"), "boundary");
  if (boundary.size() != 3) throw hdf5::Error("its box has not three boundaries");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box_.size[axis] = edges[4 * axis];
    box_.boundary[axis] = boundary[axis] == "periodic" ? Boundary::periodic : Boundary::walls;
  }
}

void Trajectory::read_sizes() {
  size_ = 0;
  for (const Segment& segment : segments_) {
    const hdf5::Handle dataset = hdf5::open(segment.group, "/observables/particles/value");
    if (hdf5::element_count(hdf5::shape_of(dataset)) < segment.frames) throw hdf5::Error("it has too few frames");
    std::vector<std::int64_t> counts(segment.frames);
    hdf5::read_flat(dataset, H5T_NATIVE_INT64, counts.data(), 0, counts.size());
    for (const std::int64_t count : counts) {
      if (count < 0 || std::cmp_greater(count, segment.slots))
        throw hdf5::Error("a frame counts more particles than it has room for");
      size_ = std::max(size_, sizes_.emplace_back(count));
    }
  }
}

Trajectory::Place Trajectory::place_of(std::size_t frame) const {
  for (const Segment& segment : segments_) {
    if (frame < segment.frames) return {segment.path, segment.group, frame, segment.slots};
    frame -= segment.frames;
  }
  throw hdf5::Error("it has too few frames");
}

double Trajectory::time(std::size_t frame) const {
  const Place place = place_of(frame);
  return hdf5::read_number<double>(hdf5::open(place.group, "box/edges/time"), place.row);
}

std::size_t Trajectory::stage(std::size_t frame) const {
  const Place place = place_of(frame);
  if (!hdf5::exists(place.group, "/observables/stage")) return 0;
  return static_cast<std::size_t>(
      hdf5::read_number<std::int64_t>(hdf5::open(place.group, "/observables/stage/value"), place.row));
}

Conditions Trajectory::conditions(std::size_t frame) const {
  return stages_.empty() ? Conditions() : stages_[std::min(stage(frame), stages_.size() - 1)];
}

bool Trajectory::walls_travel() const { return std::ranges::any_of(stages_, has_travelling_walls); }

std::vector<std::int32_t> Trajectory::ids(std::size_t frame) const {
  std::vector<std::int32_t> ids(size(frame));
  std::iota(ids.begin(), ids.end(), 0);
  if (!changes_number_ || ids.empty()) return ids;
  const Place place = place_of(frame);
  hdf5::read_flat(hdf5::open(place.group, "id/value"), H5T_NATIVE_INT32, ids.data(), place.row * place.slots,
                  ids.size());
  if (ids.front() < 0 || std::ranges::adjacent_find(ids, std::greater_equal()) != ids.end())
    throw hdf5::Error("the ids of a frame do not rise");
  return ids;
}

Box Trajectory::box(std::size_t frame) const {
  const Place place = place_of(frame);
  Box box = box_;
  // The tilt is the x part of the second edge.
  hdf5::read_flat(hdf5::open(place.group, "box/edges/value"), H5T_NATIVE_DOUBLE, &box.tilt, 9 * place.row + 3, 1);
  return box;
}

Bounds Trajectory::bounds(std::size_t frame) const {
  const Place place = place_of(frame);
  const hdf5::Handle observables = hdf5::open(place.group, "/observables");
  Bounds bounds{{}, box_.size};
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!hdf5::exists(observables, wall_observable(wall))) continue;
    place_of_wall(wall, bounds) =
        hdf5::read_number<double>(hdf5::open(observables, wall_observable(wall) + "/value"), place.row);
  }
  return bounds;
}

double Trajectory::moment_of_inertia(const Particle& particle) const {
  return inertia_of(particle.species, inertia_, box_.dimensions) * particle.mass * particle.radius * particle.radius;
}

bool Trajectory::has(const std::string& field) const { return hdf5::exists(segments_.front().group, field); }

void Trajectory::read(std::size_t frame, std::size_t first, std::span<Particle> into) const {
  std::ranges::fill(into, Particle{});
  const Place place = place_of(frame);
  const auto read_field = [&]<class Number>(const std::string& field, Number /*type*/, auto target) {
    if (has(field)) {
      const hdf5::Handle element = hdf5::open(place.group, field);
      if (hdf5::is_group(element)) {
        read_rows_into<Number>(hdf5::open(element, "value"), place.row * place.slots + first, into, target);
      } else {
        read_rows_into<Number>(element, first, into, target);
      }
    } else if (has(field, frame)) {
      read_rows_into<Number>(hdf5::open(final_state_, field), first, into, target);
    }
  };
  read_field("position", double{}, &Particle::position);
  read_field("velocity", double{}, &Particle::velocity);
  read_field("image", std::int32_t{}, &Particle::image);
  read_field("radius", double{}, &Particle::radius);
  read_field("mass", double{}, &Particle::mass);
  read_field("species", std::int32_t{}, &Particle::species);
  const auto has_no_name = [&](const Particle& particle) {
    return particle.species < 0 || std::cmp_greater_equal(particle.species, species_names_.size());
  };
  if (std::ranges::any_of(into, has_no_name)) throw hdf5::Error("a particle's species has no name");
}

void Trajectory::read_spins(std::size_t frame, std::size_t first, std::span<Vec3> into) const {
  const auto read_from = [&](const hdf5::Handle& dataset, hsize_t row) {
    hdf5::read_flat(dataset, H5T_NATIVE_DOUBLE, into.data(), 3 * row, 3 * into.size());
  };
  if (has("angular_velocity")) {
    const Place place = place_of(frame);
    read_from(hdf5::open(place.group, "angular_velocity/value"), place.row * place.slots + first);
  } else if (has("angular_velocity", frame)) {
    read_from(hdf5::open(final_state_, "angular_velocity"), first);
  } else {
    std::ranges::fill(into, Vec3{});
  }
}

void Trajectory::for_spins_of_frames(const std::function<void(double, std::span<const Vec3>)>& use) const {
  std::size_t frame = 0;
  for (const Segment& segment : segments_) {
    const std::size_t slots = segment.slots;
    const std::size_t at_once = piece_size / std::max<std::size_t>(slots, 1) + 1;
    std::vector<double> times(at_once);
    std::vector<Vec3> spins(at_once * slots);
    const hdf5::Handle clock = hdf5::open(segment.group, "box/edges/time");
    const hdf5::Handle values = hdf5::open(segment.group, "angular_velocity/value");
    for (std::size_t first = 0; first < segment.frames; first += at_once) {
      const std::size_t rows = std::min(at_once, segment.frames - first);
      hdf5::read_flat(clock, H5T_NATIVE_DOUBLE, times.data(), first, rows);
      hdf5::read_flat(values, H5T_NATIVE_DOUBLE, spins.data(), 3 * first * slots, 3 * rows * slots);
      for (std::size_t row = 0; row < rows; ++row)
        use(times[row], std::span(spins).subspan(row * slots, size(frame++)));
    }
  }
}

}  // namespace carom
