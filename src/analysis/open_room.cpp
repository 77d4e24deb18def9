#include "analysis/open_room.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <variant>

#include "collide/open_volume.hpp"
#include "numerics/portable_math.hpp"
#include "numerics/sine.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// One coordinate of Halton's sequence: the digits of the `index`, mirrored about the point.
double halton(std::uint32_t index, std::uint32_t base) {
  double value = 0;
  double weight = 1;
  for (; index > 0; index /= base) value += (weight /= base) * (index % base);
  return value + weight / (2 * base);
}

Vec3 halton_point(std::uint32_t index) { return {halton(index, 2), halton(index, 3), halton(index, 5)}; }

bool is_between_walls(const Vec3& point, const BoxGeometry& geometry, const Bounds& bounds) {
  for (int axis = 0; axis < geometry.dimensions; ++axis) {
    if (geometry.walled[axis] && (point[axis] < bounds.low[axis] || point[axis] > bounds.high[axis])) return false;
  }
  return true;
}

bool is_open_when_wrapped(Vec3 point, const BoxGeometry& geometry) {
  std::array<std::int32_t, 3> image{};
  wrap_into_box(point, image, geometry);
  if (geometry.dimensions == 2) point[2] = 0;
  return is_open(point, geometry);
}

struct OpenRay {
  Vec3 start;
  Vec3 direction;
};

/// Rays that start evenly all over the open volume. There are none if no point is found to be closed, or none open.
std::vector<OpenRay> open_rays(const BoxGeometry& geometry, const Bounds& bounds) {
  constexpr std::size_t wanted = 16384;
  std::vector<OpenRay> rays;
  std::uint32_t tried = 0;
  for (; geometry.obstacles && rays.size() < wanted && tried < 256 * wanted; ++tried) {
    const Vec3 start = bounds.low + per_axis_product(halton_point(tried), bounds.size());
    if (is_open_when_wrapped(start, geometry))
      rays.push_back({start, direction_at(halton(tried, 7), halton(tried, 11), geometry.dimensions)});
  }
  if (rays.size() == tried) rays.clear();
  return rays;
}

}  // namespace

bool take_room(std::span<const Obstacle> obstacles) {
  return !std::ranges::all_of(obstacles, [](const Obstacle& one) { return std::holds_alternative<Segment>(one); });
}

Vec3 direction_at(double turn, double height, int dimensions) {
  const double z = dimensions == 2 ? 0 : 2 * height - 1;
  const auto [sine, cosine] = sine_and_cosine(2 * std::numbers::pi * turn);
  return {std::sqrt(1 - z * z) * cosine, std::sqrt(1 - z * z) * sine, z};
}

double share_between_walls(double distance, const BoxGeometry& geometry) {
  if (std::ranges::count(geometry.walled, true) == 0) return 1;
  // This is the midpoint rule over one quadrant or octant of directions.
  const int heights = geometry.dimensions == 2 ? 1 : 64;
  const int angles = geometry.dimensions == 2 ? 256 : 32;
  double sum = 0;
  for (int angle = 0; angle < angles; ++angle) {
    const auto [sine, cosine] = sine_and_cosine((angle + 0.5) / angles * std::numbers::pi / 2);
    for (int height = 0; height < heights; ++height) {
      const double z = geometry.dimensions == 2 ? 0 : (height + 0.5) / heights;
      const Vec3 step = Vec3{std::sqrt(1 - z * z) * cosine, std::sqrt(1 - z * z) * sine, z} * distance;
      double share = 1;
      for (int axis = 0; axis < 3; ++axis)
        share *= geometry.walled[axis] ? std::max(1 - step[axis] / geometry.size[axis], 0.0) : 1;
      sum += share;
    }
  }
  return sum / (heights * angles);
}

std::vector<double> open_shares_at(std::span<const double> distances, const BoxGeometry& geometry, const Bounds& bounds,
                                   Workers& workers) {
  const std::vector<OpenRay> rays = open_rays(geometry, bounds);
  std::vector<double> shares(distances.size());
  if (rays.empty()) {
    BoxGeometry room = geometry;
    room.size = bounds.size();
    workers.for_each(shares.size(), [&](std::size_t bin) { shares[bin] = share_between_walls(distances[bin], room); });
    return shares;
  }
  // The chance is smooth, so it is interpolated between knots. They are closest at the start, where small obstacles
  // make it fall fastest.
  constexpr std::size_t intervals = 64;
  std::array<double, intervals + 1> knots{};
  std::array<double, intervals + 1> values{1};
  workers.run(intervals, [&](std::size_t task, int /*worker*/) {
    const double part = static_cast<double>(task + 1) / intervals;
    const double distance = knots[task + 1] = distances.back() * part * (1 + part) / 2;
    const auto ends_in_the_open = [&](const OpenRay& ray) {
      const Vec3 end = ray.start + ray.direction * distance;
      return is_between_walls(end, geometry, bounds) && is_open_when_wrapped(end, geometry);
    };
    values[task + 1] =
        static_cast<double>(std::ranges::count_if(rays, ends_in_the_open)) / static_cast<double>(rays.size());
  });
  for (std::size_t bin = 0, knot = 1; bin < shares.size(); ++bin) {
    while (knot < intervals && knots[knot] < distances[bin]) ++knot;
    const double part = (distances[bin] - knots[knot - 1]) / (knots[knot] - knots[knot - 1]);
    shares[bin] = values[knot - 1] + part * (values[knot] - values[knot - 1]);
  }
  return shares;
}

std::vector<double> open_shares_of_bins(std::size_t bins, const std::function<Vec3(std::size_t, const Vec3&)>& point_in,
                                        const BoxGeometry& geometry, const Bounds& bounds, Workers& workers) {
  std::vector<Vec3> fractions(std::clamp<std::size_t>(500'000 / bins, 256, 16384));
  for (std::uint32_t index = 0; Vec3 & point : fractions) point = halton_point(index++);
  std::vector<double> shares(bins);
  workers.run(bins, [&](std::size_t bin, int /*worker*/) {
    double tried = 0;
    double open = 0;
    for (const Vec3& fraction : fractions) {
      const Vec3 point = point_in(bin, fraction);
      if (!is_between_walls(point, geometry, bounds)) continue;
      ++tried;
      open += is_open_when_wrapped(point, geometry) ? 1 : 0;
    }
    shares[bin] = tried > 0 ? open / tried : 1;
  });
  return shares;
}

std::span<const double> SharesByRoom::at(const Bounds& bounds, const Box& box, std::size_t stage, const Find& find) {
  Bounds rounded = bounds;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double step = floor_power_of_two(bounds.size()[axis]) / 128;
    rounded.low[axis] = std::round(bounds.low[axis] / step) * step;
    rounded.high[axis] = box.size[axis] + std::round((bounds.high[axis] - box.size[axis]) / step) * step;
  }
  const std::tuple key{rounded.low, rounded.high, stage};
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  std::vector<double> shares = find(rounded);
  constexpr std::size_t most_numbers = 500'000;
  if (known_.size() * (shares.size() + 16) > most_numbers) known_.clear();
  return known_[key] = std::move(shares);
}

}  // namespace carom
