#include "formats/writers.hpp"

#include <fmt/ranges.h>

#include "carom/core/error.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

std::string ChosenFrames::boundary_as_toml() const {
  const Box& box = trajectory.box();
  std::vector<std::string_view> kinds;
  kinds.reserve(3);
  for (int axis = 0; axis < box.dimensions; ++axis)
    kinds.emplace_back(is_walled(box, axis) ? R"("walls")" : R"("periodic")");
  return fmt::format("[{}]", fmt::join(kinds, ", "));
}

void ChosenFrames::note_walls(std::string_view format, std::string_view remedy) const {
  const Box& box = trajectory.box();
  if (std::ranges::count(std::span(box.boundary).first(static_cast<std::size_t>(box.dimensions)), Boundary::walls) > 0)
    notes.push_back(fmt::format("{} cannot say which sides are walls; {}", format, remedy));
}

void ChosenFrames::refuse_tilt(std::string_view format) const {
  if (!are_tilted()) return;
  throw InputError(fmt::format(
      "shear has tilted the box, and {} holds only a cuboid; export to .gsd, .xyz, .dump or .data", format));
}

void ChosenFrames::note_lost_ids(std::string_view format) const {
  if (!trajectory.changes_number()) return;
  notes.push_back(
      fmt::format("{} cannot hold ids, so its rows do not tell which ball is which; .xyz, .dump and .gsd can", format));
}

void ChosenFrames::note_lost_spins(std::string_view reason) const {
  if (trajectory.has_spin()) notes.push_back(fmt::format("the export leaves out the spins, since {}", reason));
}

bool ChosenFrames::offer_spins() const {
  if (have("angular_velocity")) return true;
  note_lost_spins(R"(the frames lack them; add "angular_velocity" to output.fields)");
  return false;
}

Particle in_leaning_cell(Particle particle, const Box& box, double level) {
  if (box.tilt == 0) return particle;
  const double along = (particle.position[0] - box.tilt * (particle.position[1] - level) / box.size[1]) / box.size[0];
  const int periods = along < 0 ? -1 : static_cast<int>(along >= 1);
  particle.position[0] -= periods * box.size[0];
  particle.image[0] += periods;
  return particle;
}

}  // namespace carom
