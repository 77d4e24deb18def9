#pragma once

#include <algorithm>
#include <cmath>

namespace carom::hybrid {

/// The stairs as the ball's centre sees them: strips side by side, over tread 0, corner 0, tread 1 and so on. A riser
/// is the lower part of the left side of a tread's strip.
struct Staircase {
  /// A start this close to a surface is on it (m).
  static constexpr double contact = 1e-12;
  /// The first and last treads have no end.
  static constexpr double far = 1e300;

  [[nodiscard]] double corner_x(double step) const { return (step + 1) * width; }
  [[nodiscard]] double corner_y(double step) const { return (count - step) * height; }

  /// Of the centre, over a tread.
  [[nodiscard]] double level(double step) const { return corner_y(step) + radius; }
  [[nodiscard]] double left_end(double step) const { return step > 0 ? corner_x(step - 1) + radius : -far; }
  [[nodiscard]] double right_end(double step) const { return step < count ? corner_x(step) : far; }

  [[nodiscard]] double corners_before(double x) const {
    double step = std::clamp(std::floor(x / width), 0.0, count);
    // The quotient may have been rounded across a corner.
    if (step > 0 && corner_x(step - 1) >= x) --step;
    return step < count && corner_x(step) < x ? step + 1 : step;
  }

  struct Place {
    double step;
    bool over_corner;
    /// From the tread or the corner; negative inside the stairs.
    double clearance;
  };

  /// The strip of a centre at the start.
  [[nodiscard]] Place locate(double x, double y) const {
    const double step = corners_before(x);
    if (x >= left_end(step)) return {step, false, y - level(step)};
    const double dx = x - corner_x(step - 1);
    const double dy = y - corner_y(step - 1);
    if (dy > 0) return {step - 1, true, std::sqrt(dx * dx + dy * dy) - radius};
    return {step, false, dx < radius - contact ? dx - radius : y - level(step)};
  }

  [[nodiscard]] double lowest_centre(double x) const {
    const double step = corners_before(x);
    if (x >= left_end(step)) return level(step);
    const double dx = x - corner_x(step - 1);
    return corner_y(step - 1) + std::sqrt(std::max(radius * radius - dx * dx, 0.0));
  }

  double radius;
  double width;
  double height;
  double count;
};

}  // namespace carom::hybrid
