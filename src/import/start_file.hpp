#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "carom/particles/system.hpp"

// Every function here throws InputError.
namespace carom {

/// Particles as a file gives them. What it lacks has its default value.
struct StartFile {
  std::vector<Particle> particles;
  /// The line of each particle, in a text file.
  std::vector<std::size_t> lines;
  /// Indexed by Particle::species. Empty if the file has no species.
  std::vector<std::string> species_labels;

  bool has_z = false;
  bool has_velocities = false;
  bool has_radii = false;
  bool has_masses = false;
  /// The velocities are still to be divided by the masses.
  bool has_momenta = false;
  /// Another program has written it: positions may be unwrapped, and species are not the scenario's.
  bool is_foreign = false;
  /// The number of the first species, where they are numbered.
  int first_type = 0;

  /// Its box, where it has one.
  Vec3 origin{};
  std::optional<Vec3> size;
  std::optional<std::array<Boundary, 3>> boundary;
  std::optional<int> dimensions;

  /// What the user may not expect.
  std::vector<std::string> notes;

  /// As "start.csv:3".
  [[nodiscard]] std::string place(const std::string& name, std::size_t row) const;

  /// The index of a label, which is added if it is new.
  std::int32_t species_of(std::string_view label);

  /// From the box's three edges. `place` begins the message if it is skewed.
  void set_box(const std::array<Vec3, 3>& edges, const std::string& place);

 private:
  std::map<std::string, std::int32_t, std::less<>> species_indices_;
};

/// Tells the format by the contents. A negative `frame` counts from the end.
StartFile read_start_file(const std::filesystem::path& path, std::int64_t frame);

/// A table with the columns x, y[, z] and perhaps vx, vy[, vz], radius or diameter, mass and species.
StartFile read_start_csv(const std::filesystem::path& path);
StartFile read_start_h5md(const std::filesystem::path& path, std::int64_t frame);
StartFile read_start_gsd(std::istream& stream, const std::string& name, std::int64_t frame);
StartFile read_start_xyz(std::string_view text, const std::string& name, std::int64_t frame);
StartFile read_lammps_dump(std::string_view text, const std::string& name, std::int64_t frame);
StartFile read_lammps_data(std::string_view text, const std::string& name);

/// The index of `frame` among so many.
std::size_t choose_frame(std::int64_t frame, std::size_t frames, const std::string& name);

/// Before anything is set aside for a count that a file claims.
void require_room_for(double particles, const std::string& place);

}  // namespace carom
