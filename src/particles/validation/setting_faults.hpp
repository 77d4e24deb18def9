#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "carom/particles/system.hpp"
#include "collide/wall.hpp"

// Checks of obstacles, contacts and conditions. A function whose name ends in `_fault` returns nothing if its argument
// is usable. Otherwise it returns the part of a message that follows the thing's name, so that each caller can name the
// thing in its own terms.
namespace carom {

inline constexpr std::size_t max_obstacles = 10'000'000;

std::optional<std::string> range_fault(std::string_view name, double value, double lowest, double highest);
std::optional<std::string> contact_fault(const Contact& contact);
std::optional<std::string> wall_fault(const Conditions& conditions, int wall, const Box& box, double largest_radius);
std::optional<std::string> drag_fault(double drag, const Vec3& gravity);
std::optional<std::string> shear_fault(const Conditions& conditions, const Box& box, std::size_t obstacles);

/// Throws InputError if the shear, or a tilt that the box has, does not go with the rest.
void validate_shear(const Conditions& conditions, const Box& box, std::size_t obstacles);

/// Throws InputError for the first setting that cannot be used, in a system with so many `obstacles`.
void validate_conditions(const Conditions& conditions, const Box& box, double largest_radius, std::size_t obstacles);

}  // namespace carom
