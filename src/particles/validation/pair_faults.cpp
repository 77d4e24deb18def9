#include "particles/validation/pair_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "carom/core/error.hpp"
#include "collide/band_table.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// The two ends of a band must differ by this share, so that rounding cannot confuse them.
constexpr double narrowest_band = 1e-6;

void validate_bond_list(std::span<const Bond> bonds, std::size_t particles, const BoxGeometry& geometry) {
  std::vector<std::pair<std::int32_t, std::int32_t>> pairs;
  for (const auto& [first, second, shortest, longest] : bonds) {
    const auto [low, high] = pairs.emplace_back(std::minmax(first, second));
    std::optional<std::string> fault = bond_lengths_fault(shortest, longest);
    if (!fault) fault = reach_fault(longest, geometry);
    if (low < 0 || low == high || std::cmp_greater_equal(high, particles))
      fault = fmt::format("needs two different particles, from 0 to {}", std::max<std::size_t>(particles, 1) - 1);
    if (fault) throw InputError(fmt::format("the bond of the particles {} and {} {}", first, second, *fault));
  }
  std::ranges::sort(pairs);
  if (const auto twice = std::ranges::adjacent_find(pairs); twice != pairs.end()) {
    throw InputError(
        fmt::format("the particles {} and {} have two bonds; keep one of them", twice->first, twice->second));
  }
}

}  // namespace

std::optional<std::string> steps_fault(std::span<const Step> steps) {
  if (steps.size() > most_steps) return fmt::format("has {} steps; use at most {}", steps.size(), most_steps);
  double outer = never;
  for (const auto& [range, energy] : steps) {
    if (!(range >= 1 + narrowest_band && range <= 1e6)) {
      return fmt::format("has the range {}; it counts in contact distances, so use one from {} to 1e6", range,
                         1 + narrowest_band);
    }
    if (!(std::abs(energy) <= largest_magnitude * largest_magnitude))
      return fmt::format("has the energy {}; use a finite one of at most 1e30 in size", energy);
    if (range * (1 + narrowest_band) > outer) {
      return fmt::format("has the range {} after {}; list the steps from the outermost inwards, with falling ranges",
                         range, outer);
    }
    outer = range;
  }
  return std::nullopt;
}

std::optional<std::string> bond_lengths_fault(double shortest, double longest) {
  if (shortest >= 0 && longest >= smallest_magnitude && longest <= largest_magnitude &&
      shortest * (1 + narrowest_band) <= longest)
    return std::nullopt;
  return fmt::format(
      "has the lengths {} to {}; give the shortest first, from 0 up, and then a longer one. A bond needs some play, "
      "such as a tenth of its length",
      shortest, longest);
}

double longest_allowed_range(const BoxGeometry& geometry) {
  double shortest = never;
  for (const double period : geometry.period) shortest = period > 0 ? std::min(shortest, period) : shortest;
  return shortest / 2 * (1 - narrowest_band);
}

std::optional<std::string> reach_fault(double range, const BoxGeometry& geometry) {
  if (range <= longest_allowed_range(geometry)) return std::nullopt;
  return fmt::format(
      "reaches a distance of {:.6g}, and half the box's shortest periodic side is {:.6g}; use a shorter range, or a "
      "box that is over {:.6g} wide",
      range, longest_allowed_range(geometry) / (1 - narrowest_band), 2 * range);
}

std::optional<std::string> bond_fault(const Bond& bond, std::span<const Particle> particles,
                                      const BoxGeometry& geometry) {
  const double length = length_of(bond, particles, geometry);
  if (length >= bond.shortest * (1 - overlap_tolerance) && length <= bond.longest * (1 + overlap_tolerance))
    return std::nullopt;
  return fmt::format(
      "is {:.12g} long, and must be {} to {}; move the two, give the bond other lengths, or set start.regrow = true "
      "to have them moved",
      length, bond.shortest, bond.longest);
}

std::optional<std::string> combination_fault(const Conditions& conditions, bool has_bonds) {
  if (conditions.collisions.sleep && (has_bonds || has_steps(conditions)))
    return "a sleeper passes no force on, so it cannot be held by a well or a bond; leave out collisions.sleep";
  if (conditions.collisions.sleep && conditions.swap_rate > 0)
    return "a swap would take the support from under a sleeper; leave out collisions.sleep, or the swaps";
  if (has_bonds && has_sinks(conditions))
    return "a bond cannot break, so nothing may absorb a system that has bonds; leave out `absorbs`, or the bonds";
  return std::nullopt;
}

void validate_pairs(std::span<const Particle> particles, std::span<const Bond> bonds, const Conditions& conditions,
                    const BoxGeometry& geometry, const std::function<std::string(std::size_t)>& name_of) {
  if (const auto fault = combination_fault(conditions, !bonds.empty())) throw InputError(*fault);
  validate_bond_list(bonds, particles.size(), geometry);
  for (const Bond& bond : bonds) {
    if (const auto fault = bond_fault(bond, particles, geometry))
      throw InputError(fmt::format("the bond of {} and {} {}", name_of(bond.first), name_of(bond.second), *fault));
  }

  LargestRadii radii;
  for (const Particle& particle : particles) radii.add(particle.species, particle.radius);
  radii.add(conditions.sources);
  const LongestRange longest = BandTable(Potentials(conditions), geometry.contacts, bonds).longest_range(radii);
  if (const auto fault = reach_fault(longest.distance, geometry)) {
    throw InputError(
        fmt::format("the potential between the species {} and {} {}", longest.first, longest.second, *fault));
  }
}

}  // namespace carom
