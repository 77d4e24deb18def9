#include "scenario/particles/step_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "carom/core/error.hpp"
#include "collide/band_table.hpp"
#include "numerics/portable_math.hpp"
#include "particles/start/placement.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/scales.hpp"
#include "particles/validation/pair_faults.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

std::optional<Setting> potential_in(const Setting& table) {
  return table.has("well") ? table.find("well") : table.find("steps");
}

bool are_all_alike(const StartRecipe& recipe, const Conditions& conditions) {
  const std::vector<Particle>& given = recipe.given.particles;
  const auto differs = [&](const Particle& ball) { return ball.radius != given.front().radius; };
  return recipe.species.size() == 1 && recipe.species.front().radii.empty() && conditions.sources.empty() &&
         std::ranges::none_of(given, differs);
}

/// Six attempts for each collision relax a dense fluid soonest. Among steps, one that finds room takes far longer.
double usual_swap_rate(const StartRecipe& recipe, const Conditions& conditions, double fraction) {
  const int dimensions = recipe.given.box.dimensions;
  const bool is_held = conditions.thermostat.kind != Thermostat::Kind::none;
  const double temperature = is_held ? conditions.thermostat.temperature : start_temperature(recipe, conditions);
  const double volume_each = recipe.filled_volume() * recipe.copy_count() / recipe.particle_count();
  const double diameter = portable_root(volume_each / ball_volume(0.5, dimensions), dimensions);
  const double collisions = std::sqrt(dimensions) / enskog_free_path(fraction, 0.5, dimensions);
  const double rate = std::min(6 * collisions, has_steps(conditions) ? 10.0 : 500.0) *
                      std::sqrt(temperature * recipe.mean_inverse_mass()) / diameter;
  return rate > 0 ? std::clamp(rate, smallest_magnitude, largest_magnitude) : 1;
}

LargestRadii largest_radii_in(const StartRecipe& recipe) {
  const std::size_t copies = recipe.copy_count() > 1 ? 2 : 1;
  LargestRadii radii;
  for (const Particle& particle : recipe.given.particles) radii.add(particle.species, particle.radius, copies);
  for (std::int32_t species = 0; const SpeciesRecipe& kind : recipe.species) {
    if (kind.radii.empty()) radii.add(species, kind.radius, kind.count * copies);
    for (const double radius : kind.radii) radii.add(species, radius, copies);
    ++species;
  }
  return radii;
}

}  // namespace

std::optional<std::vector<Step>> read_steps(const Setting& table, const Setting& collisions) {
  const std::optional<Setting> given = potential_in(table);
  if (!given) return std::nullopt;
  std::vector<Step> steps;
  if (table.has("well")) {
    const Setting usual = collisions.find("well").value_or(*given);
    // Subtracting from zero keeps a depth of zero from becoming an energy of minus zero.
    steps.push_back(
        {given->real_or("range", usual.real_or("range", 1.5)), 0 - given->real_or("depth", usual.real_or("depth", 1))});
  }
  for (const Setting& step : table.elements_of("steps")) {
    const std::vector<Setting> numbers = step.elements();
    if (numbers.size() != 2) step.refuse("give a range and the energy inside it, as in [1.5, -1]");
    steps.push_back({numbers[0].real(), numbers[1].real()});
  }
  if (const auto fault = steps_fault(steps)) given->complain(*fault);
  return steps;
}

double read_swap_rate(const Setting& root, const StartRecipe& recipe, const Conditions& conditions, double fraction) {
  const auto table = root.find("swap");
  if (!table) return 0;
  if (recipe.particle_count() == 0) return table->real_or("rate", 1);
  if (!table->has("rate")) table->resolve("rate", usual_swap_rate(recipe, conditions, fraction));
  if ((*table)["rate"].real() > 0 && are_all_alike(recipe, conditions)) {
    table->complain(
        "exchanges radii, and all the balls are alike; give them a spread of sizes, as in radius = { power_law = "
        "[0.36, 0.81, -3] }, or leave it out");
  }
  return (*table)["rate"].real();
}

void check_pair_settings(const Setting& root, const StartRecipe& recipe, const Conditions& conditions, double scale) {
  const Setting collisions = root["collisions"];
  if (const auto fault = combination_fault(conditions, !recipe.bonds.empty())) {
    const Setting cause = conditions.collisions.sleep
                              ? collisions["sleep"]
                              : root.find("wall").value_or(root.find("obstacle").value_or(collisions));
    throw InputError(fmt::format("{}: {}", cause.place(), *fault));
  }
  if (!has_steps(conditions) && recipe.bonds.empty()) return;

  const BandTable bands(Potentials(conditions), geometry_for(recipe).contacts, {});
  const LongestRange longest = bands.longest_range(largest_radii_in(recipe));
  const auto fault = reach_fault(longest.distance * scale, geometry_of(recipe.whole_box()));
  if (!fault) return;
  std::optional<Setting> cause = potential_in(collisions);
  for (std::size_t index = 0; const auto& [first, second, material] : conditions.materials.pairs) {
    if (material.steps && std::minmax(first, second) == std::minmax(longest.first, longest.second))
      cause = potential_in(root.elements_of("pair")[index]);
    ++index;
  }
  const std::string growth = scale > 1 ? "with the radii grown, " : "";
  if (cause) cause->complain(growth + *fault);
  root["box"].complain("is too small for bonds: " + growth + "a hard core " + *fault);
}

}  // namespace carom
