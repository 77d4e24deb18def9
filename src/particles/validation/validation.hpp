#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "carom/particles/system.hpp"
#include "collide/flight.hpp"

namespace carom {

/// Lengths, speeds and accelerations must lie between these limits, so that no square or product of them overflows,
/// even in single precision. Masses may lie between the squares of the limits.
inline constexpr double smallest_magnitude = 1e-15;
inline constexpr double largest_magnitude = 1e15;

/// These return nothing if the vector is usable. Otherwise they say what is wrong, in words that follow the vector's
/// name in a message.
std::optional<std::string> gravity_fault(const Vec3& gravity, const Box& box);
std::optional<std::string> velocity_fault(const Vec3& velocity, const Box& box);
std::optional<std::string> vector_fault(const Vec3& vector, int dimensions);

/// These throw InputError, and each includes the checks of the one before it. validate_each_part() checks every
/// particle, obstacle and contact by itself, and validate() also looks for overlaps. Pass `walls` if the walls may be
/// displaced from the sides of the box.
void validate_box(const Box& box);
void validate_each_part(const ParticleSystem& system, const std::optional<Bounds>& walls = {});
void validate(const ParticleSystem& system, const std::optional<Bounds>& walls = {});

/// The ids of the particles, sorted by falling radius. Particles of equal radius keep their order.
std::vector<std::uint32_t> largest_first(std::span<const Particle> particles);

/// Formats a vector like "(1, 2)".
std::string format_vector(const Vec3& vector, int dimensions);

/// The range of I / (m r^2). A ball whose mass lies all at its rim has the largest.
inline constexpr double smallest_inertia = 1e-6;
inline constexpr double largest_inertia = 1;

/// Throws InputError unless there is a usable spin for each of so many `particles`.
void validate_spins(std::span<const Vec3> spins, std::size_t particles, const Box& box);

}  // namespace carom
