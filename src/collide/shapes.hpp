#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"

// What can be told about one obstacle from its shape and the box.
namespace carom {

/// Whether the obstacle keeps the balls inside it.
bool is_container(const Obstacle& obstacle);

/// The smallest cuboid that holds the obstacle. That of a plane is infinite.
Bounds bounds_of(const Obstacle& obstacle);
Bounds bounds_of(const Mesh& mesh);

/// The same for the space that a container leaves to the balls. It is infinite where a cylinder has no end.
Bounds bounds_within(const Obstacle& container, const BoxGeometry& box);

/// The vector along a triangle's longest side.
Vec3 longest_edge(const Mesh::Triangle& triangle);

/// Whether a triangle is wider than rounding. One that is not is no more than an edge of its neighbours.
bool covers_area(const Mesh::Triangle& triangle);

/// The number of triangles in all meshes.
std::size_t triangle_count(std::span<const Obstacle> obstacles);

/// The axis of the box along which a vector points, if there is one.
std::optional<int> axis_along(const Vec3& vector);

/// Whether the cylinder runs along a periodic axis, and is long enough to join its own images.
bool spans_period(const Cylinder& cylinder, const BoxGeometry& box);

/// Whether a cylindrical container is closed at its `end`, which is its `from` or its `to`.
bool has_lid(const Cylinder& cylinder, const Vec3& end, const BoxGeometry& box);

}  // namespace carom
