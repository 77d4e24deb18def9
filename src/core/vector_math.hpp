#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>

#include "carom/core/vec3.hpp"

// Arithmetic on Vec3. The order of every operation here is part of the definition of the motion. These are not Eigen's
// vectors, because Eigen is free to reorder a sum to suit the instruction set.
namespace carom {

/// The time of an event that does not happen.
inline constexpr double never = std::numeric_limits<double>::infinity();

inline constexpr std::string_view axis_names = "xyz";

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vec3 operator*(const Vec3& a, double factor) { return {a[0] * factor, a[1] * factor, a[2] * factor}; }
inline Vec3 per_axis_product(const Vec3& a, const Vec3& b) { return {a[0] * b[0], a[1] * b[1], a[2] * b[2]}; }
inline double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double squared_norm(const Vec3& a) { return dot(a, a); }

inline Vec3 per_axis_min(const Vec3& a, const Vec3& b) {
  return {std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])};
}

inline Vec3 per_axis_max(const Vec3& a, const Vec3& b) {
  return {std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])};
}

inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Adding and then subtracting this rounds a number under a third of it to the nearest whole one, ties to even.
/// Baseline x86-64 has no instruction for that, and std::rint would be a library call.
template <class Real>
inline constexpr Real rounding_bias = Real{1.5} / std::numeric_limits<Real>::epsilon();

template <class Real>
Real nearest_whole(Real value) {
  return (value + rounding_bias<Real>)-rounding_bias<Real>;
}

inline Vec3 nearest_whole(const Vec3& a) { return {nearest_whole(a[0]), nearest_whole(a[1]), nearest_whole(a[2])}; }

/// std::floor is a library call on baseline x86-64.
inline std::int64_t floor_to_integer(double value) {
  const auto truncated = static_cast<std::int64_t>(value);
  return truncated - static_cast<std::int64_t>(value < static_cast<double>(truncated));
}

/// The remainder in [0, divisor), also for negative values.
template <class Integer>
Integer floor_mod(Integer value, Integer divisor) {
  // Most values are the numbers of cells inside a grid, and need no division.
  if (value >= 0 && value < divisor) return value;
  const Integer remainder = value % divisor;
  return remainder < 0 ? remainder + divisor : remainder;
}

}  // namespace carom
