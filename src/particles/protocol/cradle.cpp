#include "particles/protocol/cradle.hpp"

#include <cmath>

namespace carom {
namespace {

/// A slope of less than this, in radians, counts as level.
constexpr double level = 1e-6;

bool holds_alone(const Prop& a, const Vec3& up, double depth) {
  return dot(a.normal, up) > 1 - level * level / 2 && a.gap <= depth;
}

/// The weights follow from Cramer's rule, here and below. They are left multiplied by the determinant.
bool hold_as_two(const Prop& a, const Prop& b, const Vec3& up, double depth) {
  const Vec3 groove = cross(a.normal, b.normal);
  const double determinant = squared_norm(groove);
  const double slope = dot(groove, up);
  if (!(slope * slope < level * level * determinant)) return false;
  const double of_a = dot(cross(up, b.normal), groove);
  const double of_b = dot(cross(a.normal, up), groove);
  return of_a >= 0 && of_b >= 0 && of_a * a.gap + of_b * b.gap <= depth * determinant;
}

bool hold_as_three(const Prop& a, const Prop& b, const Prop& c, const Vec3& up, double depth) {
  const Vec3 across = cross(b.normal, c.normal);
  const double determinant = dot(a.normal, across);
  const double sign = std::copysign(1.0, determinant);
  const double of_a = sign * dot(up, across);
  if (of_a < 0 || std::abs(determinant) < level) return false;
  const double of_b = sign * dot(up, cross(c.normal, a.normal));
  const double of_c = sign * dot(up, cross(a.normal, b.normal));
  return of_b >= 0 && of_c >= 0 && of_a * a.gap + of_b * b.gap + of_c * c.gap <= depth * std::abs(determinant);
}

}  // namespace

std::optional<Cradle> find_cradle(std::span<const Prop> props, const Vec3& up, double depth, int dimensions) {
  for (std::size_t first = 0; first < props.size(); ++first) {
    const Prop& a = props[first];
    if (holds_alone(a, up, depth)) return Cradle{a.partner, fixed_prop, fixed_prop};
    for (std::size_t second = 0; second < first; ++second) {
      const Prop& b = props[second];
      if (hold_as_two(a, b, up, depth)) return Cradle{a.partner, b.partner, fixed_prop};
      for (const Prop& c : props.first(dimensions == 3 ? second : 0)) {
        if (hold_as_three(a, b, c, up, depth)) return Cradle{a.partner, b.partner, c.partner};
      }
    }
  }
  return std::nullopt;
}

}  // namespace carom
