#pragma once

#include <optional>
#include <string>

#include "carom/particles/system.hpp"

namespace carom {

/// Lengths, speeds and accelerations must lie between these, so that no square or product of them overflows, in single
/// precision either. Masses may span their squares.
inline constexpr double smallest_magnitude = 1e-15;
inline constexpr double largest_magnitude = 1e15;

/// What is wrong with a gravity or a velocity for this box, to follow its name in a message; nothing if it is usable.
std::optional<std::string> gravity_fault(const Vec3& gravity, const Box& box);
std::optional<std::string> velocity_fault(const Vec3& velocity, const Box& box);

/// Each throws InputError. validate() includes the other two, and looks for overlaps.
void validate_box(const Box& box);
void validate_each_particle(const ParticleSystem& system);
void validate(const ParticleSystem& system);

/// As "(1, 2)".
std::string format_vector(const Vec3& vector, int dimensions);

}  // namespace carom
