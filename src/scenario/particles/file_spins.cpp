#include "scenario/particles/file_spins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// LAMMPS gives an ellipsoid the moments of inertia of a solid body, in two dimensions too.
void divide_by_moments_of_spheres(StartFile& file, std::vector<Vec3>& spins) {
  const double factor = inertia_of(0, {}, 3);
  file.add_inertia(factor);
  for (std::size_t row = 0; row < spins.size(); ++row) {
    const Particle& particle = file.particles[row];
    spins[row] = spins[row] * (1 / (factor * particle.mass * particle.radius * particle.radius));
  }
}

void keep_spins_about_z(StartFile& file, const std::string& name, std::vector<Vec3>& spins) {
  const auto tilted = std::ranges::find_if(spins, [](const Vec3& spin) { return spin[0] != 0 || spin[1] != 0; });
  if (tilted == spins.end()) return;
  file.notes.push_back(file.place(name, static_cast<std::size_t>(tilted - spins.begin())) +
                       ": ignoring the spin about x and y of this and any later particle, since disks turn about z "
                       "alone; for spheres, set box.dimensions = 3");
  for (Vec3& spin : spins) spin = {0, 0, spin[2]};
}

/// A run takes its moments of inertia from the scenario alone, so the user should know if the file has others.
void note_other_inertia(StartFile& file, const std::string& name, const std::vector<Setting>& tables, int dimensions) {
  if (!file.inertia_range || std::ranges::any_of(tables, [](const Setting& table) { return table.has("inertia"); }))
    return;
  const auto [least, greatest] = *file.inertia_range;
  const double solid = inertia_of(0, {}, dimensions);
  // This allows for files in single precision.
  const auto is_near = [](double one, double other) { return std::abs(one - other) <= 1e-4 * other; };
  if (is_near(least, solid) && is_near(greatest, solid)) return;
  file.notes.push_back(fmt::format(
      "{}: its particles have I / (m r^2) = {:.4g}{}, and the run takes the solid {}; species.inertia sets another",
      name, least, is_near(least, greatest) ? "" : fmt::format(" to {:.4g}", greatest), solid));
}

}  // namespace

std::vector<Vec3> take_file_spins(StartFile& file, const std::string& name, const std::vector<Setting>& tables,
                                  int dimensions) {
  std::vector<Vec3> spins = std::exchange(file.angular_velocities, {});
  if (spins.empty()) return {};
  if (file.has_scalar_spins && dimensions == 3) {
    file.notes.push_back(name + ": ignoring its spins, which name no axis; give a sphere's about x, y and z");
    return {};
  }
  if (file.has_angular_momenta) divide_by_moments_of_spheres(file, spins);
  // Arrays come from a program, which is better served by a refusal when the system is checked.
  if (dimensions == 2 && !file.is_from_arrays) keep_spins_about_z(file, name, spins);
  if (std::ranges::count(spins, Vec3{}) == std::ssize(spins)) return {};
  note_other_inertia(file, name, tables, dimensions);
  spins.resize(file.particles.size());
  return spins;
}

}  // namespace carom
