#include "formats/writers.hpp"

#include <fmt/ranges.h>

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

void ChosenFrames::note_lost_spins(std::string_view reason) const {
  if (trajectory.has_spin()) notes.push_back(fmt::format("the export leaves out the spins, since {}", reason));
}

bool ChosenFrames::offer_spins() const {
  if (have("angular_velocity")) return true;
  note_lost_spins(R"(the frames lack them; add "angular_velocity" to output.fields)");
  return false;
}

}  // namespace carom
