// Reads H5MD 1.0 and 1.1, as specified in https://h5md.nongnu.org/h5md.html. H5MD is a layout for HDF5 files in which
// each group under /particles has a box and elements such as position, velocity and mass, each either constant or a
// time series. Carom's own results are H5MD too, but are read apart from other programs' files, because they may be
// split into segments and may end in frames that were never committed.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/h5md/frame.hpp"
#include "formats/h5md/result_frames.hpp"
#include "formats/readers.hpp"
#include "results/particles/trajectory.hpp"
#include "results/run_parts.hpp"

namespace carom {
namespace {

void read_h5md_boundary(const hdf5::Handle& box, const std::string& name, StartFile& file) {
  const std::vector<std::string> kinds = hdf5::texts_attribute(box, "boundary");
  if (kinds.size() == 2 || hdf5::integer_attribute(box, "dimension") == 2) file.dimensions = 2;
  std::array<Boundary, 3> boundary{};
  bool is_understood = kinds.size() == 2 || kinds.size() == 3;
  for (std::size_t axis = 0; axis < kinds.size() && is_understood; ++axis) {
    const std::string kind = to_lower(trim(kinds[axis]));
    boundary[axis] = kind == "periodic" ? Boundary::periodic : Boundary::walls;
    is_understood = kind == "periodic" || kind == "none" || kind == "nonperiodic";
  }
  if (is_understood) {
    file.boundary = boundary;
  } else {
    file.notes.push_back(name + R"(: ignoring the box's boundary, which is not "periodic" or "none" for each axis)");
  }
}

void read_h5md_box(const H5mdFrame& frame, const std::string& name, StartFile& file) {
  if (!hdf5::exists(frame.group(), "box")) return;
  read_h5md_boundary(hdf5::open(frame.group(), "box"), name, file);
  if (const auto edges = frame.latest("box/edges")) {
    const std::vector<double> values = edges->values<double>();
    const std::size_t sides = edges->shape.empty() ? 0 : edges->shape.front();
    const bool is_matrix = values.size() == sides * sides;
    if (sides < 2 || sides > 3 || (!is_matrix && values.size() != sides))
      throw hdf5::Error("box/edges is neither a vector nor a matrix");
    std::array<Vec3, 3> vectors{};
    for (std::size_t at = 0; at < values.size(); ++at) vectors[is_matrix ? at / sides : at][at % sides] = values[at];
    file.set_box(vectors, name);
  }
  if (const auto offset = frame.latest("box/offset")) {
    const std::vector<double> values = offset->values<double>();
    if (values.size() <= 3) std::ranges::copy(values, file.origin.begin());
  }
}

/// Appends the particles of one H5MD group to a StartFile. A file may have several groups, which must agree on whether
/// they have velocities, masses and radii.
class H5mdParticles {
 public:
  H5mdParticles(const H5mdFrame& frame, const std::string& name, StartFile& file)
      : frame_(frame), name_(name), file_(file), first_(file.particles.size()) {}

  /// If `label` is not empty, the whole group becomes one species of that name. Otherwise the species are called by
  /// `names`, or else as the file enumerates them, or else by their numbers.
  void read(const std::vector<std::string>& names, const std::string& label) {
    const auto positions = frame_.at_this_step("position");
    if (!positions) {
      throw InputError(fmt::format(
          "{} has no positions in that frame; use the last frame of a complete run, or keep positions in output.fields",
          name_));
    }
    if (positions->shape.size() != 2 || positions->shape[1] < 2 || positions->shape[1] > 3)
      throw hdf5::Error("position has neither 2 nor 3 columns");
    slots_ = positions->shape[0];
    const std::size_t axes = positions->shape[1];
    if (axes == 2) file_.dimensions = 2;
    std::vector<std::int64_t> ids = find_present_particles();
    file_.particles.resize(first_ + present_.size());

    assign(positions, axes,
           [](Particle& particle, std::size_t axis, double value) { particle.position[axis] = value; });
    const bool has_images =
        assign(frame_.at_this_step("image"), axes, [](Particle& particle, std::size_t axis, double value) {
          particle.image[axis] = std::abs(value) < 2e9 ? static_cast<std::int32_t>(value) : 0;
        });
    file_.has_images.fill(has_images && (first_ == 0 || file_.has_images[0]));
    read_motion(axes);
    read_spins();
    read_sizes_and_masses();
    read_species(names, label);
    if (!ids.empty()) file_.sort_by_id(ids, name_, first_);
    // Each group has ids of its own, so they identify the particles only if there is one group.
    file_.ids = first_ == 0 ? std::move(ids) : std::vector<std::int64_t>();
  }

 private:
  /// Fills `present_`. A row whose id is the dataset's fill value is a placeholder, and holds no particle. Returns the
  /// ids of the other rows, or none if the group has no ids.
  std::vector<std::int64_t> find_present_particles() {
    const auto sample = frame_.latest("id");
    const std::vector<std::int64_t> all = sample ? sample->values<std::int64_t>() : std::vector<std::int64_t>();
    if (sample && all.size() != slots_) throw hdf5::Error("id has not one row for each particle");
    const std::optional<std::int64_t> absent = sample ? hdf5::integer_fill_value(sample->dataset) : std::nullopt;
    std::vector<std::int64_t> ids;
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      if (sample && all[slot] == absent) continue;
      present_.push_back(slot);
      if (sample) ids.push_back(all[slot]);
    }
    return ids;
  }

  /// Calls `to(particle, column, value)` for every value in the sample; a scalar applies to all particles. Returns
  /// false if there is no sample.
  template <class Assign>
  bool assign(const std::optional<H5mdSample>& sample, std::size_t columns, const Assign& to) {
    if (!sample) return false;
    const std::vector<double> values = sample->values<double>();
    const bool is_common = sample->shape.empty() && columns == 1;
    if (!is_common && values.size() != slots_ * columns)
      throw hdf5::Error("an element has not one row for each particle");
    for (std::size_t row = 0; row < present_.size(); ++row) {
      for (std::size_t column = 0; column < columns; ++column)
        to(file_.particles[first_ + row], column, values[is_common ? 0 : present_[row] * columns + column]);
    }
    return true;
  }

  /// Records in `flag` whether this group has a field, and refuses a group that differs in that from the earlier ones.
  void set_for_all(bool& flag, bool is_there, std::string_view field) const {
    if (first_ > 0 && flag != is_there) {
      throw InputError(
          fmt::format("{}: only some groups of particles have a {}; give it to all or to none", name_, field));
    }
    flag = is_there;
  }

  void read_motion(std::size_t axes) {
    const auto to_velocity = [](Particle& particle, std::size_t axis, double value) {
      particle.velocity[axis] = value;
    };
    const bool has_velocity = assign(frame_.at_this_step("velocity"), axes, to_velocity);
    set_for_all(file_.has_momenta, !has_velocity && assign(frame_.at_this_step("momentum"), axes, to_velocity),
                "momentum");
    set_for_all(file_.has_velocities, has_velocity || file_.has_momenta, "velocity");
  }

  /// H5MD itself has no element for spins. A group without them has particles that do not turn.
  void read_spins() {
    const auto sample = frame_.at_this_step("angular_velocity");
    if (!sample) return;
    const std::vector<double> values = sample->values<double>();
    const bool is_scalar = values.size() == slots_;
    if (!is_scalar && values.size() != 3 * slots_)
      throw hdf5::Error("angular_velocity has neither 1 nor 3 numbers for each particle");
    file_.has_scalar_spins = file_.has_scalar_spins || is_scalar;
    for (std::size_t row = first_; const std::size_t slot : present_) {
      file_.set_spin(row++, is_scalar ? Vec3{0, 0, values[slot]}
                                      : Vec3{values[3 * slot], values[3 * slot + 1], values[3 * slot + 2]});
    }
  }

  void read_sizes_and_masses() {
    const auto read_into = [&](const char* element, double Particle::* field, double factor) {
      return assign(frame_.latest(element), 1, [&](Particle& particle, std::size_t /*column*/, double value) {
        particle.*field = factor * value;
      });
    };
    set_for_all(file_.has_masses, read_into("mass", &Particle::mass, 1), "mass");
    set_for_all(file_.has_radii,
                read_into("radius", &Particle::radius, 1) || read_into("diameter", &Particle::radius, 0.5), "radius");
  }

  void read_species(const std::vector<std::string>& names, const std::string& label) {
    const auto sample = frame_.latest("species");
    if (!label.empty()) {
      for (Particle& particle : std::span(file_.particles).subspan(first_)) particle.species = file_.species_of(label);
      std::set<double> numbers;
      assign(sample, 1, [&](Particle& /*particle*/, std::size_t /*column*/, double number) { numbers.insert(number); });
      if (numbers.size() > 1) {
        file_.notes.push_back(
            fmt::format("{}: each group is one species; ignoring the species within {}", name_, label));
      }
      return;
    }
    auto known = sample ? hdf5::enumeration_of(sample->dataset) : std::map<std::int64_t, std::string>();
    for (std::int64_t number = 0; const std::string& name : names) known[number++] = name;
    for (const auto& [number, name] : known) file_.species_of(name);
    assign(sample, 1, [&](Particle& particle, std::size_t /*column*/, double number) {
      const auto named = std::abs(number) < 1e15 ? known.find(static_cast<std::int64_t>(number)) : known.end();
      particle.species = file_.species_of(named != known.end() ? named->second : fmt::to_string(number));
    });
    if (known.empty()) {
      file_.number_types_by_labels();
    } else {
      file_.number_types_in_order();
    }
  }

  const H5mdFrame& frame_;
  const std::string& name_;
  StartFile& file_;
  /// The index of the group's first particle in the StartFile.
  std::size_t first_;
  /// The number of rows in each of the group's elements, and the rows that hold a particle.
  std::size_t slots_ = 0;
  std::vector<std::size_t> present_;
};

/// Carom converts no units, so the user should know if the file gives its lengths in several.
void note_mixed_lengths(const hdf5::Handle& group, const std::string& name, StartFile& file) {
  std::set<std::string> units;
  std::string listed;
  for (const std::string path : {"position", "box/edges", "radius", "diameter"}) {
    if (!hdf5::exists(group, path)) continue;
    const bool is_series = hdf5::is_group(hdf5::open(group, path));
    const auto unit = hdf5::text_attribute(hdf5::open(group, is_series ? path + "/value" : path), "unit");
    if (unit && units.insert(*unit).second) listed += fmt::format(", {} in {}", path, quote(*unit));
  }
  if (units.size() > 1)
    file.notes.push_back(fmt::format("{}: ignoring that its lengths have several units{}", name, listed));
}

void note_unused_elements(const hdf5::Handle& group, const std::string& name, StartFile& file) {
  const std::set<std::string> used{"box",    "position", "image",   "velocity", "momentum",        "mass",
                                   "radius", "diameter", "species", "id",       "angular_velocity"};
  std::vector<std::string> elements = hdf5::entries(group);
  std::erase_if(elements, [&](const std::string& element) { return used.contains(element); });
  file.leave_out(name, "the elements", elements);
}

std::vector<RunPart> parts_of_particle_run(const std::filesystem::path& path) {
  std::vector<RunPart> parts = read_run_parts(path);
  if (!is_particle_run(parts)) throw hdf5::Error("it is the result of no particle run");
  return parts;
}

/// Reads a frame of a Carom result. Only committed frames count, in whichever segment they are. The last frame of a
/// complete run comes from the group final_state, which has every field in full precision.
void read_own_result(const std::filesystem::path& path, std::int64_t frame, StartFile& file) {
  const std::string name = path.string();
  const std::vector<RunPart> parts = parts_of_particle_run(path);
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
  const H5mdFrame chosen(group, "box/edges", static_cast<hsize_t>(row), is_final ? &final_state : nullptr, name,
                         file.notes);
  read_h5md_box(chosen, name, file);
  const Trajectory frames(parts);
  file.tilt = frames.box(static_cast<std::size_t>(wanted)).tilt;
  file.tilt_place.clear();
  // The edges are then the distances between the walls. Walls that only vibrate go back to their rest positions.
  if (frames.walls_travel()) file.origin = frames.bounds(static_cast<std::size_t>(wanted)).low;
  H5mdParticles(chosen, name, file).read(hdf5::texts_attribute(hdf5::open(root, "parameters"), "species_names"), "");
  const auto& trajectory = std::get<TrajectoryContents>(contents.details);
  file.dimensions = trajectory.dimensions == 2 ? 2 : 3;
  if (trajectory.has_spin) {
    const hdf5::Handle inertia = hdf5::open(root, "parameters/inertia");
    for (hsize_t species = 0; species < hdf5::element_count(hdf5::shape_of(inertia)); ++species)
      file.add_inertia(hdf5::read_number<double>(inertia, species));
    if (!chosen.at_this_step("angular_velocity"))
      file.notes.push_back(name + ": that frame lacks the run's spins; the last frame of a complete run has them");
  }
  file.has_obstacles = hdf5::exists(root, "parameters/obstacles");
  file.bonds = typed_bonds(frames.bonds());
}

/// Returns the names of the groups to read. `file` gets a note on any others.
std::vector<std::string> groups_to_read(const hdf5::Handle& particles, const std::string& name, StartFile& file) {
  std::vector<std::string> groups = hdf5::entries(particles);
  std::erase_if(groups, [&](const std::string& group) { return !hdf5::exists(particles, group + "/position"); });
  if (groups.empty()) throw InputError(fmt::format("{} has no positions under /particles; name a trajectory", name));
  // By convention the group "all" holds every particle, and the other groups are subsets of it.
  if (std::erase(groups, "all") > 0) {
    file.leave_out(name, "beside the group all, the groups", groups);
    groups = {"all"};
  }
  return groups;
}

void read_foreign_groups(const hdf5::Handle& particles, const std::string& name, std::int64_t frame, StartFile& file) {
  const std::vector<std::string> groups = groups_to_read(particles, name, file);
  std::optional<std::int64_t> first_step;
  for (const std::string& group_name : groups) {
    const hdf5::Handle group = hdf5::open(particles, group_name);
    const hsize_t row = choose_frame(frame, H5mdFrame::rows_of(hdf5::open(group, "position")), name);
    const H5mdFrame chosen(group, "position", row, nullptr, name, file.notes);
    if (!first_step) first_step = chosen.step();
    if (chosen.step() && chosen.step() != first_step) {
      file.notes.push_back(
          fmt::format("{}: the group {} is at step {} in that frame, and the groups before it at step {}", name,
                      group_name, *chosen.step(), *first_step));
    }
    if (!file.size) read_h5md_box(chosen, name, file);
    H5mdParticles(chosen, name, file).read({}, groups.size() > 1 ? group_name : "");
    note_mixed_lengths(group, name, file);
    note_unused_elements(group, name, file);
  }
  if (groups.size() > 1) file.number_types_by_labels();
}

/// Calls `work` under the library's lock, and reports the library's errors as faults of the file called `name`.
template <class Work>
auto with_h5md_errors(const std::string& name, const Work& work) {
  try {
    const hdf5::Lock lock;
    return work();
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged, or is not H5MD: {}; write it again", name, error.what()));
  }
}

hdf5::Handle open_particles_group(const std::string& name) {
  const hdf5::Handle root = hdf5::open_file(name);
  if (!hdf5::exists(root, "particles") || !hdf5::is_group(hdf5::open(root, "particles"))) {
    throw InputError(fmt::format(
        "{} is HDF5, but has no group /particles; name an H5MD trajectory, such as one of an ensemble's member_files",
        name));
  }
  return hdf5::open(root, "particles");
}

bool is_own_result(const hdf5::Handle& particles) {
  return hdf5::exists(hdf5::open(particles, "/"), "parameters/frames_committed");
}

/// A writer that was killed may have stored a frame's positions for only some groups, or without their step.
FrameIndex index_of_foreign_groups(const hdf5::Handle& particles, const std::string& name) {
  StartFile ignored;
  FrameIndex index{.frames = SIZE_MAX};
  std::size_t most = 0;
  for (const std::string& group : groups_to_read(particles, name, ignored)) {
    const hdf5::Handle position = hdf5::open(particles, group + "/position");
    const std::size_t rows = H5mdFrame::rows_of(position);
    std::vector<double> steps = H5mdFrame::stamps_of(position, "step");
    most = std::max(most, rows);
    index.frames = std::min(index.frames, steps.empty() ? rows : steps.size());
    if (index.steps.empty()) {
      index.steps = std::move(steps);
    } else if (!steps.empty() &&
               !std::ranges::equal(std::span(steps).first(index.frames), std::span(index.steps).first(index.frames))) {
      throw InputError(fmt::format(
          "{}: the positions of the group {} were stored at other steps than those of the groups before it, so they "
          "make no common frames; store all at the same steps",
          name, group));
    }
    if (index.times.empty()) index.times = H5mdFrame::stamps_of(position, "time");
  }
  if (index.frames > INT32_MAX) throw hdf5::Error("it has too many frames");
  for (std::vector<double>* stamps : {&index.times, &index.steps})
    stamps->resize(std::min(stamps->size(), index.frames));
  if (index.frames < most) {
    index.notes.push_back(
        fmt::format("{}: ignoring frame {} and any later ones, which are not whole", name, index.frames));
  }
  return index;
}

class ForeignH5mdFrames final : public FrameSource {
 public:
  ForeignH5mdFrames(hdf5::Handle particles, const std::string& name)
      : FrameSource(index_of_foreign_groups(particles, name)), particles_(std::move(particles)), name_(name) {}

  ~ForeignH5mdFrames() override {
    const hdf5::Lock lock;
    particles_ = {};
  }

  StartFile read(std::size_t frame) override {
    StartFile file;
    file.is_foreign = file.has_z = true;
    with_h5md_errors(name_, [&] { read_foreign_groups(particles_, name_, static_cast<std::int64_t>(frame), file); });
    return file;
  }

 private:
  hdf5::Handle particles_;
  std::string name_;
};

}  // namespace

StartFile read_start_h5md(const std::filesystem::path& path, std::int64_t frame) {
  const std::string name = path.string();
  StartFile file;
  file.has_z = true;
  with_h5md_errors(name, [&] {
    const hdf5::Handle particles = open_particles_group(name);
    if (is_own_result(particles)) {
      read_own_result(path, frame, file);
    } else {
      read_foreign_groups(particles, name, frame, file);
    }
  });
  return file;
}

std::unique_ptr<FrameSource> open_h5md_frames(const std::filesystem::path& path) {
  const std::string name = path.string();
  return with_h5md_errors(name, [&]() -> std::unique_ptr<FrameSource> {
    hdf5::Handle particles = open_particles_group(name);
    if (is_own_result(particles)) return open_result_frames(parts_of_particle_run(path));
    return std::make_unique<ForeignH5mdFrames>(std::move(particles), name);
  });
}

}  // namespace carom
