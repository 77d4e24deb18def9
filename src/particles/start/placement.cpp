#include "particles/start/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "carom/core/error.hpp"
#include "particles/start/confinement.hpp"
#include "particles/start/placer.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Groups the species, in the order in which they are to be placed. Perfect lattices come first, since their sites
/// cannot move aside. The rest follow from the largest balls to the smallest.
std::vector<SpeciesGroup> group_species(const std::vector<SpeciesRecipe>& species) {
  std::vector<std::size_t> order(species.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
    return std::pair(species[index].cells.has_value(), species[index].radius);
  });
  std::vector<SpeciesGroup> groups;
  for (const std::size_t index : order) {
    const SpeciesRecipe& kind = species[index];
    if (kind.count == 0) continue;
    const auto group = std::ranges::find_if(groups, [&](const SpeciesGroup& candidate) {
      const SpeciesRecipe& first = species[candidate.front()];
      return first.region == kind.region && first.placement == kind.placement && first.cells == kind.cells;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(index);
  }
  return groups;
}

/// The packing fraction at which random sequential addition of equal balls saturates.
double random_limit(int dimensions) { return dimensions == 2 ? 0.547 : 0.384; }

/// Whether that limit and the densest packing apply to the group: its balls are equal and additive, and too many to
/// exceed a limit by luck.
bool is_large_and_even(const SpeciesGroup& group, const StartRecipe& recipe) {
  const SpeciesRecipe& kind = recipe.species[group.front()];
  return group.size() == 1 && kind.count > 1000 && kind.radii.empty() && recipe.given.contacts.empty() && !kind.chain;
}

[[noreturn]] void refuse(const SpeciesRecipe& kind, double fraction, const std::string& detail) {
  const char* const place = std::holds_alternative<std::monostate>(kind.region) ? "box" : "region";
  throw InputError(
      fmt::format("{}: {} balls of radius {}{} do not fit in the {} at a packing fraction of {:.4g}{} fewer or smaller "
                  "balls, or more room",
                  kind.origin, kind.count, kind.radii.empty() ? "" : "up to ", kind.radius,
                  kind.is_contained ? "container" : place, fraction, detail));
}

std::string limit_of(Placement placement, int dimensions) {
  if (placement == Placement::random) {
    return fmt::format(R"(. Random placement stops short of {}; use placement = "lattice" or "grow",)",
                       random_limit(dimensions));
  }
  return fmt::format(
      ". A lattice of equal balls reaches at most {}, and less beside walls or if the count does not suit the box; "
      "use{}",
      densest_packing(dimensions), placement == Placement::lattice ? R"( placement = "grow",)" : "");
}

/// Refuses what no amount of trying would place.
void check_feasible(const SpeciesGroup& group, const StartRecipe& recipe) {
  const Box& box = recipe.given.box;
  const SpeciesRecipe& largest = recipe.species[group.front()];
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (2 * largest.radius <= box.size[axis]) continue;
    throw InputError(
        fmt::format("{}: the diameter {} exceeds the box's side of {} along {}; use a smaller radius or a larger box",
                    largest.origin, 2 * largest.radius, box.size[axis], axis_names[axis]));
  }
  if (SiteDomain(box, largest.region, largest.radius).is_empty) {
    throw InputError(
        fmt::format("{}: the region lies outside the box; use coordinates from 0 to the box's size", largest.origin));
  }
  double limit = recipe.given.contacts.empty() ? 1 : never;
  if (is_large_and_even(group, recipe)) {
    if (largest.placement == Placement::random) limit = random_limit(box.dimensions);
    // For so many balls, growth would take a long time only to fail as well.
    if (largest.placement != Placement::random && largest.count > 10'000) limit = densest_packing(box.dimensions);
  }
  const double fraction = packing_fraction(group, recipe);
  if (fraction > limit) refuse(largest, fraction, limit_of(largest.placement, box.dimensions));
}

/// Whether the group's balls differ in size or contact distance. Such a mixture should not start on one lattice,
/// because it would stay a crystal that it could never have formed. The defaults of format 1 make no such distinction.
bool is_mixed(const SpeciesGroup& group, const StartRecipe& recipe) {
  const auto differs = [&](std::size_t index) {
    const SpeciesRecipe& kind = recipe.species[index];
    return !kind.radii.empty() || kind.radius != recipe.species[group.front()].radius;
  };
  return recipe.defaults != Defaults::of_format_1 &&
         (std::ranges::any_of(group, differs) || (group.size() > 1 && !recipe.given.contacts.empty()));
}

/// Whether random placement is likely to succeed quickly. Much smaller balls are judged by the room that the large ones
/// leave.
bool suits_random_placement(const SpeciesGroup& group, const StartRecipe& recipe) {
  const double limit = recipe.given.box.dimensions == 2 ? 0.5 : 0.33;
  SpeciesGroup large = group;
  std::erase_if(
      large, [&](std::size_t index) { return recipe.species[index].radius < 4 * recipe.species[group.back()].radius; });
  const double of_large = large.empty() ? 0 : packing_fraction(large, recipe);
  return of_large < limit && packing_fraction(group, recipe) - of_large < limit * (1 - of_large);
}

void report_method(const SpeciesGroup& group, Placement method, const StartRecipe& recipe, StartReport& report) {
  const char* disordered = method == Placement::random ? "random" : "grow";
  const bool is_disordered = method == Placement::random || method == Placement::grow;
  for (const std::size_t index : group) report.placements[index] = is_disordered ? disordered : "lattice";
  const SpeciesRecipe& kind = recipe.species[group.front()];
  if (method != Placement::lattice || kind.placement != Placement::automatic) return;
  if (has_chains(group, recipe)) {
    report.notes.push_back(kind.origin +
                           ": the chains find no room as random walks, so they start folded on a lattice, and need "
                           "time to forget that");
  } else if (is_mixed(group, recipe)) {
    report.notes.push_back(kind.origin +
                           ": balls of these sizes jam before they fit, so they start as a crystal; a disordered start "
                           "needs a lower packing fraction");
  }
}

/// The methods to try, in order. "auto" prefers random placement at densities where that is quick. A few randomly
/// placed balls can block each other by bad luck, so a small system gets several attempts.
std::vector<Placement> methods_for(const SpeciesGroup& group, const StartRecipe& recipe) {
  const int dimensions = recipe.given.box.dimensions;
  const Placement asked = recipe.species[group.front()].placement;
  const std::size_t attempts = recipe.particle_count() < 100 ? 20 : 1;
  if (asked != Placement::automatic) return {asked == Placement::random ? attempts : 1, asked};

  if (has_chains(group, recipe)) {
    std::vector methods(packing_fraction(group, recipe) < (dimensions == 2 ? 0.35 : 0.25) ? 3 : 0, Placement::random);
    methods.insert(methods.end(), {Placement::grow, Placement::lattice});
    return methods;
  }
  if (is_mixed(group, recipe)) {
    std::vector methods(suits_random_placement(group, recipe) ? attempts : 0, Placement::random);
    methods.insert(methods.end(), {Placement::grow, Placement::lattice});
    return methods;
  }
  const double fraction = packing_fraction(group, recipe);
  const bool saturates = is_large_and_even(group, recipe) && fraction > random_limit(dimensions);
  std::vector methods(saturates ? 1 : attempts + 1, Placement::random);
  methods[fraction < (dimensions == 2 ? 0.41 : 0.21) ? 1 : 0] = Placement::lattice;
  methods.push_back(Placement::grow);
  return methods;
}

}  // namespace

BoxGeometry geometry_for(const StartRecipe& recipe) {
  BoxGeometry geometry = geometry_of(recipe.given);
  if (recipe.given.contacts.empty()) return geometry;
  ParticleSystem whole{.particles = recipe.given.particles, .contacts = recipe.given.contacts};
  for (std::size_t index = 0; index < recipe.species.size(); ++index) append_unplaced(recipe, index, whole.particles);
  geometry.contacts = ContactTable(whole);
  return geometry;
}

std::vector<std::vector<Vec3>> place_species(StartRecipe& recipe, StartReport& report) {
  const BoxGeometry geometry = geometry_for(recipe);
  confine_species(recipe, geometry);
  const std::vector<SpeciesGroup> groups = group_species(recipe.species);
  std::vector<std::vector<Placement>> methods;
  for (const SpeciesGroup& group : groups) {
    check_feasible(group, recipe);
    methods.push_back(methods_for(group, recipe));
  }

  std::vector<std::string> details(groups.size());
  for (int attempt = 0;; ++attempt) {
    Placer placer(recipe, geometry, attempt);
    std::size_t at = 0;
    std::optional<std::size_t> failed;
    while (at < groups.size() && !(failed = placer.place(groups[at], methods[at].front()))) ++at;
    if (!failed) {
      for (std::size_t index = 0; index < groups.size(); ++index)
        report_method(groups[index], methods[index].front(), recipe, report);
      report.notes.insert(report.notes.end(), placer.notes().begin(), placer.notes().end());
      return placer.take_positions();
    }

    const Placement method = methods[at].front();
    methods[at].erase(methods[at].begin());
    const double fraction = packing_fraction(groups[at], recipe);
    std::string detail = method == Placement::random ? fmt::format(": {} found room", placer.progress()) : "";
    if (method == Placement::grow && placer.progress() > 0)
      detail = fmt::format(": growth jammed at {:.4f}", placer.progress() * fraction);
    // The packing fraction at which growth jammed tells the user more than the failure of a lattice after it, so that
    // message is kept.
    if (method != Placement::lattice || details[at].empty()) {
      details[at] = detail + (has_chains(groups[at], recipe) ? ", as chains; use shorter chains, longer bonds,"
                                                             : limit_of(method, geometry.dimensions));
    }
    if (methods[at].empty()) refuse(recipe.species[*failed], fraction, details[at]);
  }
}

}  // namespace carom
