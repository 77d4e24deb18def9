#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"

namespace carom {

inline constexpr std::size_t max_triangles = 5'000'000;

/// Says what is wrong with an obstacle's shape, in words that follow its name in a message.
std::optional<std::string> obstacle_fault(const Obstacle& obstacle, const Box& box);

/// Two parts of that check: whether a mesh has usable triangles, whatever the box, and whether the `bounds` of a shape
/// lie near enough to a periodic box.
std::optional<std::string> triangles_fault(const Mesh& mesh);
std::optional<std::string> place_fault(const Bounds& bounds, const Box& box);

/// The index of an obstacle that the ball would overlap by more than rounding, or be on the wrong side of, if there is
/// one.
std::optional<std::uint32_t> find_obstacle(const Vec3& position, double radius, std::int32_t species,
                                           const BoxGeometry& geometry);

/// Describes that obstacle and what would work, in words that follow the particle's name and a colon.
std::optional<std::string> obstacle_overlap_fault(const Particle& particle, const BoxGeometry& geometry);

}  // namespace carom
