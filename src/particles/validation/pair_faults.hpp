#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"

// Checks of steps and bonds. The functions that end in `_fault` follow the convention of setting_faults.hpp.
namespace carom {

inline constexpr std::size_t most_steps = 1000;

inline double length_of(const Bond& bond, std::span<const Particle> particles, const BoxGeometry& geometry) {
  const Vec3 apart = particles[bond.first].position - particles[bond.second].position;
  return std::sqrt(squared_norm(nearest_image(apart, geometry)));
}

std::optional<std::string> steps_fault(std::span<const Step> steps);
std::optional<std::string> bond_lengths_fault(double shortest, double longest);

/// A pair must never be in range by two periodic images. This is the longest range that ensures it.
double longest_allowed_range(const BoxGeometry& geometry);
std::optional<std::string> reach_fault(double range, const BoxGeometry& geometry);

/// Whether the bond between these two particles is out of its range.
std::optional<std::string> bond_fault(const Bond& bond, std::span<const Particle> particles,
                                      const BoxGeometry& geometry);

/// Why the conditions have no meaning for a system that `has_bonds` or not. The result is a whole sentence.
std::optional<std::string> combination_fault(const Conditions& conditions, bool has_bonds);

/// Throws InputError for a bond that is faulty, repeated or out of its range, for a range that is too long for the box,
/// and for a combination_fault(). The conditions must have passed validate_conditions().
void validate_pairs(std::span<const Particle> particles, std::span<const Bond> bonds, const Conditions& conditions,
                    const BoxGeometry& geometry, const std::function<std::string(std::size_t)>& name_of);

}  // namespace carom
