#include "particles/start/placer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "particles/start/chain_placement.hpp"
#include "particles/start/crystal_flaws.hpp"
#include "particles/start/grown.hpp"
#include "particles/start/lattice.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/validation.hpp"

namespace carom {

double packing_fraction(const SpeciesGroup& group, const StartRecipe& recipe) {
  const Box& box = recipe.given.box;
  double filled = 0;
  for (const std::size_t index : group) filled += recipe.species[index].volume(box.dimensions);
  const SpeciesRecipe& largest = recipe.species[group.front()];
  return filled / (SiteDomain(box, largest.region, largest.radius).volume * largest.open_share);
}

bool has_chains(const SpeciesGroup& group, const StartRecipe& recipe) {
  return std::ranges::any_of(group, [&](std::size_t index) { return recipe.species[index].chain.has_value(); });
}

void append_unplaced(const StartRecipe& recipe, std::size_t species, std::vector<Particle>& particles) {
  const SpeciesRecipe& kind = recipe.species[species];
  for (std::size_t ordinal = 0; ordinal < kind.count; ++ordinal)
    particles.push_back({.radius = kind.radius_of(ordinal), .species = static_cast<std::int32_t>(species)});
}

Placer::Placer(const StartRecipe& recipe, const BoxGeometry& geometry, int attempt)
    : recipe_(recipe),
      box_(recipe.given.box),
      species_(recipe.species),
      geometry_(geometry),
      attempt_(attempt),
      positions_(species_.size()) {
  const std::vector<Particle>& given = recipe.given.particles;
  std::size_t total = given.size();
  double largest = 0;
  for (const Particle& particle : given) largest = std::max(largest, particle.radius);
  for (const SpeciesRecipe& kind : species_) {
    total += kind.count;
    if (kind.count > 0) largest = std::max(largest, kind.radius);
  }
  grid_.emplace(geometry, total, largest);
  for (const Particle& particle : given) grid_->add(particle.position, particle.radius, particle.species, 0);
}

std::optional<std::size_t> Placer::place(const SpeciesGroup& group, Placement placement) {
  if (placement == Placement::grow) return grow(group) ? std::nullopt : std::optional(group.front());
  if (placement == Placement::lattice && !has_chains(group, recipe_)) {
    if (place_on_lattice(group)) return std::nullopt;
    if (species_[group.front()].cells || group.size() == 1) return group.front();
  }
  // The species are now placed one by one. If they were too unequal for a common lattice, each gets a lattice of its
  // own.
  for (const std::size_t index : group) {
    if (species_[index].chain) {
      if (!place_chains(index, placement)) return index;
    } else if (!(placement == Placement::lattice ? place_on_lattice({index}) : place_at_random(index))) {
      return index;
    }
  }
  return std::nullopt;
}

void Placer::put(std::size_t index, std::size_t ordinal, const Vec3& position) {
  positions_[index].resize(species_[index].count);
  positions_[index][ordinal] = position;
  grid_->add(position, species_[index].radius_of(ordinal), static_cast<std::int32_t>(index), 0);
}

bool Placer::is_free(const SiteDomain& domain, const Vec3& position, double radius, std::size_t index) const {
  return domain.contains(position) && !grid_->find_overlap(position, radius, static_cast<std::int32_t>(index)) &&
         !find_obstacle(position, radius, static_cast<std::int32_t>(index), geometry_);
}

/// Places one species by random sequential addition, the largest balls first. The budget of tries runs out a little
/// below the density at which that method saturates.
bool Placer::place_at_random(std::size_t index) {
  const SpeciesRecipe& kind = species_[index];
  std::vector<std::uint32_t> order(kind.count);
  std::iota(order.begin(), order.end(), 0U);
  if (!kind.radii.empty())
    std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t ordinal) { return kind.radii[ordinal]; });

  constexpr std::size_t tries_for_one = 200'000;
  std::size_t budget = tries_for_one;
  progress_ = 0;
  for (const std::uint32_t ordinal : order) {
    const double radius = kind.radius_of(ordinal);
    const SiteDomain domain(box_, kind.region, radius);
    RandomStream random(recipe_.given.seed, Purpose::position, ordinal,
                        index << 8U | static_cast<std::size_t>(attempt_));
    budget = std::min(budget + (kind.count > 100'000 ? 200 : 2000), 10 * tries_for_one);
    Vec3 position{};
    do {
      if (budget-- == 0) return false;
      position = domain.draw(random);
    } while (!is_free(domain, position, radius, index));
    put(index, ordinal, position);
    if (std::fmod(++progress_, 4096) == 0)
      recipe_.means.report("placing at random", progress_ / static_cast<double>(kind.count));
  }
  return true;
}

/// Returns at least `count` lattice sites that any ball of the group could occupy, or none if there is no such lattice.
/// Where a round region or other particles rule out sites, a finer lattice is tried.
std::vector<Vec3> Placer::free_sites(const SpeciesGroup& group, std::size_t count) {
  const SpeciesRecipe& kind = species_[group.front()];
  const SiteDomain domain(box_, kind.region, kind.radius);
  double diameter = geometry_.contacts.is_additive() ? 2 * kind.radius : 1e-3 * kind.radius;
  for (std::size_t a = 0; a < group.size() && !geometry_.contacts.is_additive(); ++a) {
    for (const std::size_t other : group) {
      const double factor =
          geometry_.contacts.factor(static_cast<std::int32_t>(group[a]), static_cast<std::int32_t>(other));
      diameter = std::max(diameter, (species_[group[a]].radius + species_[other].radius) * factor);
    }
  }
  const auto is_taken = [&](const Vec3& site) {
    const auto suits = [&](std::size_t index) { return is_free(domain, site, species_[index].radius, index); };
    return !(geometry_.contacts.is_additive() && !geometry_.roles ? suits(group.front())
                                                                  : std::ranges::all_of(group, suits));
  };

  const double least_spacing = diameter * (1 - overlap_tolerance / 2);
  for (auto wanted = static_cast<std::int64_t>(count); wanted < 64 * static_cast<std::int64_t>(count) + 4096;) {
    Lattice lattice =
        kind.cells ? Lattice::perfect(domain, *kind.cells) : Lattice::fitted(domain, wanted, least_spacing);
    if (lattice.spacing() < least_spacing) break;
    const Lattice unrelaxed = lattice;
    lattice.relax(diameter);
    std::vector<Vec3> sites = lattice.sites();
    std::erase_if(sites, is_taken);
    if (sites.size() >= count) {
      if (const auto flaws = crystal_flaws(unrelaxed, count, sites.size(), packing_fraction(group, recipe_)))
        notes_.push_back(kind.origin + ": " + *flaws);
      return sites;
    }
    if (kind.cells) break;
    wanted = lattice.site_count() + static_cast<std::int64_t>(count - sites.size() + 1) / 2;
  }
  return {};
}

/// Spreads the species and the vacancies over the sites at random. Within a species, the balls are in the order of
/// their sites.
bool Placer::place_on_lattice(const SpeciesGroup& group) {
  std::vector<std::size_t> left;
  for (const std::size_t index : group) left.push_back(species_[index].count);
  const std::vector<Vec3> sites = free_sites(group, std::reduce(left.begin(), left.end()));
  RandomStream random(recipe_.given.seed, Purpose::lattice_site, group.front());
  for (std::size_t site = 0; site < sites.size(); ++site) {
    std::size_t draw = random.below(sites.size() - site);
    std::size_t at = 0;
    for (; at < group.size() && draw >= left[at]; ++at) draw -= left[at];
    if (at < group.size()) put(group[at], species_[group[at]].count - left[at]--, sites[site]);
  }
  return !sites.empty();
}

bool Placer::place_chains(std::size_t index, Placement placement) {
  const SpeciesRecipe& kind = species_[index];
  const auto species = static_cast<std::int32_t>(index);
  const ChainRoom room{kind, species, box_, geometry_, [&](const Vec3& position, std::size_t bead) {
                         return !grid_->find_overlap(position, kind.radius_of(bead), species) &&
                                !find_obstacle(position, kind.radius_of(bead), species, geometry_);
                       }};
  const RandomStream random(recipe_.given.seed, Purpose::chain, index, static_cast<std::uint64_t>(attempt_));
  const std::vector<Vec3> beads =
      placement == Placement::lattice ? fold_chains(room) : walk_chains(room, 1, random, recipe_.means);
  progress_ = static_cast<double>(beads.size());
  if (beads.size() < kind.count) return false;
  for (std::size_t bead = 0; bead < beads.size(); ++bead) put(index, bead, beads[bead]);
  return true;
}

bool Placer::grow(const SpeciesGroup& group) {
  const ParticleSystem& given = recipe_.given;
  ParticleSystem system{
      .box = box_, .obstacles = given.obstacles, .contacts = given.contacts, .seed = given.seed + group.front()};
  system.conditions.obstacles = given.conditions.obstacles;
  keep_roles_of_presence(system);

  // The balls that are already placed must not move, so they become fixed obstacles.
  const double largest = species_[group.front()].radius;
  const auto add_fixed = [&](const Particle& fixed) {
    const double excess = (geometry_.contacts.largest_factor() - 1) * (fixed.radius + largest);
    system.obstacles.emplace_back(FixedBall{fixed.position, fixed.radius + excess});
  };
  std::ranges::for_each(given.particles, add_fixed);
  for (std::size_t index = 0; index < species_.size(); ++index) {
    for (std::size_t ordinal = 0; ordinal < positions_[index].size(); ++ordinal) {
      add_fixed({.position = positions_[index][ordinal], .radius = species_[index].radius_of(ordinal)});
    }
  }
  for (const std::size_t index : group) append_unplaced(recipe_, index, system.particles);

  const GrowthOutcome grown = place_by_growth(std::move(system), species_, species_[group.front()].region,
                                              packing_fraction(group, recipe_), recipe_.means);
  progress_ = grown.share;
  if (grown.particles.empty()) return false;
  auto particle = grown.particles.begin();
  for (const std::size_t index : group) {
    for (std::size_t ordinal = 0; ordinal < species_[index].count; ++ordinal) put(index, ordinal, particle++->position);
  }
  return true;
}

}  // namespace carom
