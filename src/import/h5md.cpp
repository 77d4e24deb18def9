#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "carom/core/error.hpp"
#include "import/start_file.hpp"
#include "io/hdf5.hpp"
#include "io/run_parts.hpp"

namespace carom {
namespace {

struct H5mdValues {
  hdf5::Shape shape;
  std::vector<double> values;
};

H5mdValues read_values(const hdf5::Handle& dataset, std::optional<hsize_t> row, const std::string& name) {
  H5mdValues read{hdf5::shape_of(dataset)};
  if (row && (read.shape.empty() || *row >= read.shape.front())) throw hdf5::Error("an element has too few frames");
  if (row) read.shape.erase(read.shape.begin());
  double count = 1;
  for (const hsize_t extent : read.shape) count *= static_cast<double>(extent);
  require_room_for(std::floor(count / 3), name);
  read.values.resize(static_cast<std::size_t>(count));
  hdf5::read_flat(dataset, H5T_NATIVE_DOUBLE, read.values.data(), row.value_or(0) * read.values.size(),
                  read.values.size());
  return read;
}

hsize_t rows_of(const hdf5::Handle& element) {
  const hdf5::Shape shape = hdf5::shape_of(hdf5::open(element, "value"));
  return shape.empty() ? 0 : shape.front();
}

/// One frame of a group of particles.
class H5mdFrame {
 public:
  /// `clock` is the element whose `row` it is. The elements of `final_state`, if there is one, go first.
  H5mdFrame(const hdf5::Handle& group, std::string clock, hsize_t row, const hdf5::Handle* final_state,
            const std::string& name)
      : group_(group), clock_(std::move(clock)), row_(row), final_state_(final_state), name_(name) {}

  void read_box(StartFile& file) const {
    if (!hdf5::exists(group_, "box")) return;
    const std::vector<std::string> kinds = hdf5::texts_attribute(hdf5::open(group_, "box"), "boundary");
    if (kinds.size() == 2) file.dimensions = 2;
    if (const auto edges = element("box/edges", file)) {
      const std::size_t sides = edges->shape.empty() ? 0 : edges->shape.front();
      const bool is_matrix = edges->values.size() == sides * sides;
      if (sides < 2 || sides > 3 || (!is_matrix && edges->values.size() != sides))
        throw hdf5::Error("box/edges is neither a vector nor a matrix");
      std::array<Vec3, 3> vectors{};
      for (std::size_t at = 0; at < edges->values.size(); ++at)
        vectors[is_matrix ? at / sides : at][at % sides] = edges->values[at];
      file.set_box(vectors, name_);
    }
    if (const auto offset = element("box/offset", file); offset && offset->values.size() <= 3)
      std::ranges::copy(offset->values, file.origin.begin());
    if (kinds.empty() || kinds.size() > 3 || !file.size) return;
    std::ranges::transform(kinds, file.boundary.emplace().begin(), [](const std::string& kind) {
      return kind == "periodic" ? Boundary::periodic : Boundary::walls;
    });
  }

  /// Appends them. Without `names`, species are labelled by their numbers, or all by `label` if that is not empty.
  void read_particles(StartFile& file, const std::vector<std::string>& names, const std::string& label) const {
    const auto positions = element("position", file);
    if (!positions) {
      throw InputError(fmt::format(
          "{} has no positions in that frame; use the last frame of a complete run, or keep positions in output.fields",
          name_));
    }
    if (positions->shape.size() != 2 || positions->shape[1] < 2 || positions->shape[1] > 3)
      throw hdf5::Error("position has neither 2 nor 3 columns");
    const std::size_t first = file.particles.size();
    const std::size_t count = positions->shape[0];
    const std::size_t axes = positions->shape[1];
    if (axes == 2) file.dimensions = 2;
    file.particles.resize(first + count);
    const auto assign = [&](const std::optional<H5mdValues>& read, std::size_t columns, const auto& to) {
      if (!read) return false;
      const bool is_common = read->shape.empty() && columns == 1;
      if (!is_common && read->values.size() != count * columns)
        throw hdf5::Error("an element has not one row for each particle");
      for (std::size_t at = 0; at < count * columns; ++at)
        to(file.particles[first + at / columns], at % columns, read->values[is_common ? 0 : at]);
      return true;
    };
    const auto set = [&](bool& flag, bool is_there, std::string_view field) {
      set_for_all(flag, is_there, first > 0, field);
    };
    const auto to_velocity = [](Particle& particle, std::size_t axis, double value) {
      particle.velocity[axis] = value;
    };
    assign(positions, axes,
           [](Particle& particle, std::size_t axis, double value) { particle.position[axis] = value; });
    assign(element("image", file), axes, [](Particle& particle, std::size_t axis, double value) {
      particle.image[axis] = std::abs(value) < 2e9 ? static_cast<std::int32_t>(value) : 0;
    });
    const bool has_velocity = assign(element("velocity", file), axes, to_velocity);
    set(file.has_momenta, !has_velocity && assign(element("momentum", file), axes, to_velocity), "momentum");
    set(file.has_velocities, has_velocity || file.has_momenta, "velocity");
    set(file.has_masses,
        assign(element("mass", file), 1,
               [](Particle& particle, std::size_t /*axis*/, double value) { particle.mass = value; }),
        "mass");
    set(file.has_radii,
        assign(element("radius", file), 1,
               [](Particle& particle, std::size_t /*axis*/, double value) { particle.radius = value; }) ||
            assign(element("diameter", file), 1,
                   [](Particle& particle, std::size_t /*axis*/, double value) { particle.radius = value / 2; }),
        "radius");
    read_species(std::span(file.particles).subspan(first), file, names, label);
  }

 private:
  void read_species(std::span<Particle> particles, StartFile& file, const std::vector<std::string>& names,
                    const std::string& label) const {
    for (const std::string& known : names) file.species_of(known);
    const auto numbers = label.empty() ? element("species", file) : H5mdValues{{}, {0}};
    if (!numbers) return;
    const bool is_common = numbers->shape.empty();
    if (!is_common && numbers->values.size() != particles.size())
      throw hdf5::Error("species has not one row for each particle");
    for (std::size_t at = 0; at < particles.size(); ++at) {
      const double number = numbers->values[is_common ? 0 : at];
      std::string name = label.empty() ? fmt::to_string(number) : label;
      if (number >= 0 && number < static_cast<double>(names.size())) name = names[static_cast<std::size_t>(number)];
      particles[at].species = file.species_of(name);
    }
  }

  void set_for_all(bool& flag, bool is_there, bool follows_another_group, std::string_view field) const {
    if (follows_another_group && flag != is_there) {
      throw InputError(
          fmt::format("{}: only some groups of particles have a {}; give it to all or to none", name_, field));
    }
    flag = is_there;
  }

  /// Elements may be sampled at other steps than the positions.
  [[nodiscard]] std::optional<hsize_t> row_in(const hdf5::Handle& series) const {
    const hdf5::Handle clock = hdf5::open(group_, clock_);
    if (rows_of(series) == 1) return 0;
    if (!hdf5::is_group(clock) || rows_of(series) == rows_of(clock)) return row_;
    const auto step_at = [&](const H5mdValues& steps, hsize_t row) {
      return steps.shape.empty() ? steps.values[0] * static_cast<double>(row) : steps.values.at(row);
    };
    const double wanted = step_at(read_values(hdf5::open(clock, "step"), std::nullopt, name_), row_);
    const H5mdValues steps = read_values(hdf5::open(series, "step"), std::nullopt, name_);
    for (hsize_t row = 0; row < rows_of(series); ++row) {
      if (step_at(steps, row) == wanted) return row;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<H5mdValues> element(const std::string& path, StartFile& file) const {
    if (final_state_ != nullptr && hdf5::exists(*final_state_, path))
      return read_values(hdf5::open(*final_state_, path), std::nullopt, name_);
    if (!hdf5::exists(group_, path)) return std::nullopt;
    const hdf5::Handle object = hdf5::open(group_, path);
    if (!hdf5::is_group(object)) return read_values(object, std::nullopt, name_);
    if (const auto row = row_in(object)) return read_values(hdf5::open(object, "value"), row, name_);
    file.notes.push_back(fmt::format("{}: ignoring {}, which was not written at that frame's step", name_, path));
    return std::nullopt;
  }

  const hdf5::Handle& group_;
  std::string clock_;
  hsize_t row_;
  const hdf5::Handle* final_state_;
  const std::string& name_;
};

/// Only committed frames count, in whichever segment they are. The last of a complete run is there in full.
void read_own_result(const std::filesystem::path& path, std::int64_t frame, StartFile& file) {
  const std::string name = path.string();
  const std::vector<RunPart> parts = read_run_parts(path);
  const ResultContents contents = joined_contents(parts);
  const auto wanted =
      static_cast<std::int64_t>(choose_frame(frame, static_cast<std::size_t>(contents.committed), name));
  auto part = parts.begin();
  std::int64_t row = wanted;
  for (; row >= part->rows.frames && std::next(part) != parts.end(); ++part) row -= part->rows.frames;

  const bool is_final = contents.complete && wanted + 1 == contents.committed;
  const hdf5::Handle root = hdf5::open_file(part->path.string());
  const hdf5::Handle final_state = hdf5::open(hdf5::open_file(parts.back().path.string()), "final_state");
  const hdf5::Handle group = hdf5::open(root, "particles/trajectory");
  const H5mdFrame chosen(group, "box/edges", static_cast<hsize_t>(row), is_final ? &final_state : nullptr, name);
  chosen.read_box(file);
  chosen.read_particles(file, hdf5::texts_attribute(hdf5::open(root, "parameters"), "species_names"), "");
  file.dimensions = std::get<TrajectoryContents>(contents.details).dimensions == 2 ? 2 : 3;
}

void read_foreign_groups(const hdf5::Handle& particles, const std::string& name, std::int64_t frame, StartFile& file) {
  std::vector<std::string> groups = hdf5::entries(particles);
  std::erase_if(groups, [&](const std::string& group) { return !hdf5::exists(particles, group + "/position"); });
  if (groups.empty()) throw InputError(fmt::format("{} has no positions under /particles; name a trajectory", name));
  // By custom, this one holds what the others are parts of.
  if (std::ranges::count(groups, "all") > 0) groups = {"all"};
  for (const std::string& group_name : groups) {
    const hdf5::Handle group = hdf5::open(particles, group_name);
    const hdf5::Handle position = hdf5::open(group, "position");
    const H5mdFrame chosen(group, "position",
                           choose_frame(frame, hdf5::is_group(position) ? rows_of(position) : 1, name), nullptr, name);
    if (!file.size) chosen.read_box(file);
    chosen.read_particles(file, {}, groups.size() > 1 ? group_name : "");
  }
  file.first_type = std::ranges::count(file.species_labels, "0") > 0 ? 0 : 1;
}

}  // namespace

StartFile read_start_h5md(const std::filesystem::path& path, std::int64_t frame) {
  const std::string name = path.string();
  StartFile file;
  file.has_z = true;
  try {
    const hdf5::Lock lock;
    const hdf5::Handle root = hdf5::open_file(name);
    if (!hdf5::exists(root, "particles"))
      throw InputError(fmt::format("{} is HDF5, but has no group /particles; name an H5MD trajectory", name));
    if (hdf5::exists(root, "parameters/frames_committed")) {
      read_own_result(path, frame, file);
    } else {
      read_foreign_groups(hdf5::open(root, "particles"), name, frame, file);
    }
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged, or is not H5MD: {}", name, error.what()));
  } catch (const std::out_of_range&) {
    throw InputError(fmt::format("{} is damaged: an element has fewer steps than values", name));
  }
  return file;
}

}  // namespace carom
