#pragma once

#include <cmath>

#include "collide/convex_gap.hpp"

// The nearest points of the convex bodies that obstacles are made of.
namespace carom {

inline Vec3 unit_vector(const Vec3& vector) {
  const double length = std::sqrt(squared_norm(vector));
  return {vector[0] / length, vector[1] / length, vector[2] / length};
}

/// The part of a vector at right angles to a unit vector.
inline Vec3 across_axis(const Vec3& vector, const Vec3& axis) { return vector - axis * dot(vector, axis); }

/// The unit vector along `radial`, which lies across the `axis`. On the axis itself, any direction across it serves.
Vec3 radial_direction(const Vec3& radial, const Vec3& axis);

/// The clearance of a point from a solid cylinder around the origin. The distance is negative inside it.
Clearance clearance_from_cylinder(const Vec3& point, const Vec3& axis, double radius, double half_length);

/// The clearance of a point from the triangle with the corners 0, `first` and `second`, which run anticlockwise around
/// its unit `normal`.
Clearance clearance_from_triangle(const Vec3& point, const Vec3& first, const Vec3& second, const Vec3& normal);

}  // namespace carom
