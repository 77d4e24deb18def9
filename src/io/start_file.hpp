#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "carom/particles/system.hpp"

namespace carom {

/// Particles as a file gives them. What it lacks has its default value.
struct StartFile {
  std::vector<Particle> particles;
  /// The line of each particle.
  std::vector<std::size_t> lines;
  /// Indexed by Particle::species, in the order of first appearance. Empty if the file has no species.
  std::vector<std::string> species_labels;

  bool has_z = false;
  bool has_velocities = false;
  bool has_radii = false;
  bool has_masses = false;

  std::vector<std::string> ignored_columns;
};

/// Reads a table with the columns x, y[, z] and perhaps vx, vy[, vz], radius or diameter, mass and species.
/// Throws InputError.
StartFile read_start_csv(const std::filesystem::path& path);

}  // namespace carom
