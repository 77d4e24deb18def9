#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "carom/particles/system.hpp"
#include "formats/file_bonds.hpp"

// The functions here report a faulty file by throwing InputError.
namespace carom {

/// One frame of particles as a file gives them, in the file's own coordinates and with its own species labels. Every
/// format's reader fills in this one type, and scenario/particles/file_start.cpp then fits it to the scenario. Formats
/// differ in what they hold, so flags and optionals record what the file really said: a quantity that it lacks keeps
/// its default here, and the scenario supplies it later.
struct StartFile {
  std::vector<Particle> particles;
  /// The spins of the particles, as far as the last one that turns. A file without spin thus needs no memory for them.
  std::vector<Vec3> angular_velocities;
  /// The line on which each particle stands, for messages. Empty if the format has no such lines.
  std::vector<std::size_t> lines;
  /// The file's name for each species, indexed by Particle::species. Empty if the file has no species.
  std::vector<std::string> species_labels;
  /// The file's number for each of those species, such as a LAMMPS type. Empty if the file does not number them.
  std::vector<std::int64_t> type_numbers;
  /// The type number that corresponds to the scenario's first [[species]] table.
  std::int64_t first_type = 0;

  /// Their particles count by their places in `particles`.
  FileBonds bonds;

  /// The particles' ids, if the file has any.
  std::vector<std::int64_t> ids;
  /// Whether the file is of a Carom run with sinks or sources, so that its other frames may hold other particles. Such
  /// a frame has ids, and may have no particles.
  bool changes_number = false;
  /// Whether a row may hold another particle in the next frame, because the format needs ids and the file has none.
  bool is_anonymous = false;
  /// Only a frame of a Carom run can lack positions.
  bool has_positions = true;
  /// For each axis, whether the file counts crossings of the box, by images or by positions that it calls unwrapped.
  std::array<bool, 3> has_images{};
  bool has_z = false;
  bool has_velocities = false;
  bool has_radii = false;
  bool has_masses = false;
  /// Whether Particle::velocity holds momenta, which must still be divided by the masses.
  bool has_momenta = false;
  /// Whether `angular_velocities` holds the angular momenta of solid spheres, as LAMMPS gives them for ellipsoids.
  bool has_angular_momenta = false;
  /// Whether each spin is one number that names no axis. It is kept as z, and means nothing for a sphere.
  bool has_scalar_spins = false;
  /// The least and the greatest I / (m r^2) among the particles, if the file gives moments of inertia.
  std::optional<std::array<double, 2>> inertia_range;
  /// Whether the format is any but CSV. A simulation program wrote such a file, so its positions may be unwrapped, and
  /// its species need not have the scenario's names.
  bool is_foreign = false;
  /// Whether a program passed the particles as arrays. Then there is no file, and start.origin does not apply.
  bool is_from_arrays = false;

  /// Describes the particles that are not balls, if there are any, to follow "the particle is" in a message: "of the
  /// style ellipsoid". Such particles have the radius 0.
  std::string other_shape;

  /// The lowest corner of the file's box. The size and the boundary are empty unless the file gives them.
  Vec3 origin{};
  std::optional<Vec3> size;
  std::optional<std::array<Boundary, 3>> boundary;
  /// How far the periodic image one box up along y is shifted along x, as in Box::tilt.
  double tilt = 0;
  /// Where another program's file gives that tilt, for messages. It is empty if there is none, or if Carom's own result
  /// has it.
  std::string tilt_place;
  /// Where the walls are, in a frame of a Carom run. The size is then that of the box with its walls at rest.
  std::optional<Bounds> walls;
  /// Whether the format leaves the boundary to another file, as LAMMPS data files do, so that the box may have had
  /// walls.
  bool omits_boundary = false;
  std::optional<int> dimensions;
  /// For each axis, whether the lower and the upper side are open or shrink-wrapped. Such a side bounds at most the
  /// centres, so balls may reach past it.
  std::array<std::array<bool, 2>, 3> is_open{};
  /// Whether the file is the result of a Carom run with obstacles, which a start does not take over.
  bool has_obstacles = false;

  /// Remarks for the user about what was left out or guessed.
  std::vector<std::string> notes;

  /// Says where a particle stands in the file called `name`, as "start.csv:3" or "start.gsd, particle 2".
  [[nodiscard]] std::string place(const std::string& name, std::size_t row) const;

  /// Returns the index of a label in `species_labels`, and adds the label if it is new.
  std::int32_t species_of(std::string_view label);

  void set_spin(std::size_t row, const Vec3& spin);

  /// Widens `inertia_range` to hold this value of I / (m r^2), unless it is no positive, finite number.
  void add_inertia(double factor);

  /// Uses the labels as the type numbers, if all of them are whole numbers. Types count from 1, unless there is a type
  /// 0.
  void number_types_by_labels();

  /// Numbers the types by their places among the labels, from 0.
  void number_types_in_order();

  /// Sets the size from the box's three edge vectors, or leaves it empty if they are zero. A box may be tilted in the
  /// way that shear does it. Any other skewed box is refused with a message that begins with `place`.
  void set_box(const std::array<Vec3, 3>& edges, const std::string& place);

  /// Refuses the tilt of another program's file, if it has one. The message ends in the `other_way` to use the file.
  void refuse_foreign_tilt(std::string_view other_way) const;

  /// Adds the note "PLACE: ignoring KIND PARTS", where `kind` is a phrase such as "the columns". Does nothing if there
  /// are no `parts`.
  void leave_out(const std::string& place, std::string_view kind, std::span<const std::string> parts);

  /// Sorts the particles from index `first` on by their ids, the `keys`, which are sorted too. A repeated id is
  /// refused.
  void sort_by_id(std::vector<std::int64_t>& keys, const std::string& name, std::size_t first = 0);

 private:
  std::map<std::string, std::int32_t, std::less<>> species_indices_;
};

/// Reads a file of any supported format, which it recognises by contents and suffix. A negative `frame` counts from the
/// end.
StartFile read_start_file(const std::filesystem::path& path, std::int64_t frame);

/// Turns start.frame, which may count from the end, into an index among the `frames` of the file called `name`.
std::size_t choose_frame(std::int64_t frame, std::size_t frames, const std::string& name);

/// Refuses a number of particles that exceeds Carom's limit or the available memory. Call it before allocating for a
/// count that a file claims.
void require_room_for(double particles, const std::string& place);

}  // namespace carom
