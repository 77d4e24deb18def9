#include "scenario/particles/file_box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "particles/state/geometry.hpp"
#include "scenario/particles/box_reader.hpp"

namespace carom {
namespace {

/// Returns the z of the plane in which all particles lie and move, if there is one. A z that differs from 0 only by
/// rounding is returned as 0.
std::optional<double> plane_of(const StartFile& file) {
  const Vec3 size = file.size.value_or(Vec3{});
  const double z = file.particles.front().position[2];
  const auto is_in_plane = [&](const Particle& particle) {
    return std::abs(particle.position[2] - z) <= 1e-12 * std::min(size[0], size[1]) && particle.velocity[2] == 0;
  };
  if (!std::ranges::all_of(file.particles, is_in_plane)) return std::nullopt;
  // A dump gives scaled positions to six digits.
  return std::abs(z) <= 1e-6 * size[2] ? 0 : z;
}

/// Whether the file's box shows that particles in one plane are disks: it is too low for spheres to move along z, or it
/// has the height 1 that LAMMPS and Carom give to a box of disks.
bool is_slab(const StartFile& file, double plane) {
  if (!file.size) return plane == 0;
  const double height = (*file.size)[2];
  const double diameter = 2 * std::ranges::max(file.particles, {}, &Particle::radius).radius;
  if (plane == 0) return height <= diameter || height == 1;
  return file.has_radii && height <= diameter && 2 * height <= std::min((*file.size)[0], (*file.size)[1]);
}

}  // namespace

Box read_file_box(const Setting& root, StartFile& file, const std::string& name, std::vector<std::string>& notes) {
  const std::optional<double> plane = file.particles.empty() ? std::nullopt : plane_of(file);
  const bool is_surely_flat = plane && file.is_foreign && is_slab(file, *plane);
  const bool may_be_flat = is_surely_flat || (plane == 0.0 && file.is_foreign);
  const int dimensions = file.dimensions.value_or(file.has_z && !may_be_flat ? 3 : 2);
  const bool is_left_to_file = !scenario_gives_dimensions(root);
  if (file.omits_boundary && !root["box"].has("boundary"))
    notes.push_back(name + " does not say which sides are walls, so all are periodic; box.boundary chooses");
  const Box box = read_box(root, dimensions, file.boundary);

  if (is_left_to_file && file.has_z && !file.dimensions && may_be_flat && !is_surely_flat)
    notes.push_back(name + ": every z is 0, so these are taken for disks; for spheres, set box.dimensions = 3");
  // Up to three particles may well share a z without being meant as disks.
  if (is_left_to_file && box.dimensions == 3 && plane && file.particles.size() > 3) {
    notes.push_back(fmt::format("{}: every z is {}, and these are taken for spheres; for disks, set box.dimensions = 2",
                                name, *plane));
  }
  if (box.dimensions == 2 && plane && !file.is_from_arrays) {
    for (Particle& particle : file.particles) particle.position[2] = 0;
  }
  return box;
}

void take_file_tilt(const Setting& root, const StartFile& file, const std::string& name, StartRecipe& recipe,
                    std::vector<std::string>& notes) {
  if (file.tilt == 0 || !file.size) return;
  if (!root["box"].has("shear_rate") || root["box"]["shear_rate"].real() == 0) {
    file.refuse_foreign_tilt("set box.shear_rate to go on shearing it");
    notes.push_back(
        name + ": shear has tilted its box, and its velocities include any flow; box.shear_rate goes on shearing it");
  }
  Box& box = recipe.given.box;
  // The tilt belongs to the periodic images along y.
  if (!is_periodic(box, 1)) return;
  if (!is_periodic(box, 0))
    root["box"].complain(fmt::format("has walls along x, and the box of {} is tilted; make x periodic", name));
  if (const auto copies = root["start"].find("replicate"); copies && copies->counts(box.dimensions)[1] > 1)
    copies->refuse(fmt::format("the box of {} is tilted, so it can be repeated only along x and z", name));
  const double tilt = file.tilt * box.size[0] / (*file.size)[0];
  const double periods = std::round(tilt / box.size[0]);
  if (!(std::abs(periods) <= 8))
    root["start"]["file"].refuse("its box leans by many times its width. Reduce the tilt by whole widths");
  box.tilt = std::abs(tilt) <= box.size[0] / 2 ? tilt : tilt - periods * box.size[0];
  for (Particle& particle : recipe.given.particles) {
    // The unwrapped position stays as it is. Images wrap around, since a file may give any.
    const auto shift = static_cast<std::int64_t>(box.tilt == tilt ? 0 : periods) * particle.image[1];
    particle.image[0] = static_cast<std::int32_t>(particle.image[0] + shift);
  }
}

}  // namespace carom
