#include "particles/validation/source_faults.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "particles/state/geometry.hpp"
#include "particles/state/source_mass.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/setting_faults.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// The cuboid that holds the possible centres. It is inside out along an axis where there are none.
Bounds centres_in_source(const ParticleSource& source, double radius, const Bounds& walls,
                         const BoxGeometry& geometry) {
  Bounds centres;
  for (int axis = 0; axis < geometry.dimensions; ++axis) {
    const double from = std::max(source.from[axis], walls.low[axis]);
    const double to = std::min(source.to[axis], walls.high[axis]);
    const bool wraps = !geometry.walled[axis] && !source.is_round && to - from >= geometry.period[axis];
    const double inset = wraps ? 0 : std::clamp((source.to[axis] - source.from[axis]) / 2, 0.0, radius);
    const double from_wall = geometry.walled[axis] ? radius : 0;
    centres.low[axis] = std::max(source.from[axis] + inset, walls.low[axis] + from_wall);
    centres.high[axis] =
        std::min(std::max(source.to[axis] - inset, source.from[axis] + inset), walls.high[axis] - from_wall);
  }
  return centres;
}

bool is_inside_out(const Bounds& bounds) { return std::ranges::min(bounds.size()) < 0; }

}  // namespace

std::optional<Vec3> draw_place(const ParticleSource& source, double radius, std::int32_t species, const Bounds& walls,
                               const BoxGeometry& geometry, RandomStream& random) {
  const Bounds centres = centres_in_source(source, radius, walls, geometry);
  if (is_inside_out(centres)) return std::nullopt;
  Vec3 place{};
  for (int axis = 0; axis < geometry.dimensions; ++axis)
    place[axis] = centres.low[axis] + random.uniform() * centres.size()[axis];
  const double leeway = (source.to[0] - source.from[0]) / 2 - radius;
  if (source.is_round && leeway > 0 && squared_norm(place - (source.from + source.to) * 0.5) > leeway * leeway)
    return std::nullopt;
  if (find_obstacle(place, radius, species, geometry)) return std::nullopt;
  return place;
}

std::optional<std::string> source_fault(const ParticleSource& source, const Box& box) {
  for (const Vec3& corner : {source.from, source.to}) {
    if (const auto fault = vector_fault(corner, box.dimensions)) return "has a corner that " + *fault;
  }
  if (is_inside_out({source.from, source.to})) return "has a region that is inside out; give the lower corner first";
  if (const auto fault = velocity_fault(source.velocity, box)) return "has a velocity that " + *fault;
  if (auto fault = range_fault("temperature", source.temperature, 0, largest_magnitude * largest_magnitude))
    return fault;
  if (auto fault = range_fault("speed", source.speed, 0, largest_magnitude)) return fault;
  if (auto fault = range_fault("rate", source.rate, 0, largest_magnitude)) return fault;
  if (source.recycles && source.rate > 0)
    return "has a rate and also recycles; keep one of the two, or use two sources";
  if (auto fault =
          range_fault("species", source.species, source.recycles ? ParticleSource::every_species : 0, INT32_MAX))
    return fault;
  if (source.radii.empty()) return "has no radius; give at least one";
  for (const double radius : source.radii) {
    if (auto fault = range_fault("radius", radius, smallest_magnitude, largest_magnitude)) return fault;
    const double mass = mass_from(source, radius, box.dimensions);
    if (auto fault = range_fault("mass", mass, 1e-30, 1e30)) return fault;
  }
  return std::nullopt;
}

std::optional<std::string> source_room_fault(const ParticleSource& source, const Bounds& walls,
                                             const BoxGeometry& geometry) {
  const double radius = std::ranges::max(source.radii);
  const auto fits_no_period = [&](double period) { return period > 0 && period < 2 * radius; };
  if (is_inside_out(centres_in_source(source, radius, walls, geometry)) ||
      std::ranges::any_of(geometry.period, fits_no_period)) {
    return fmt::format(
        "has no room: a ball of radius {} in its region would not lie inside the box, which is from {} to {}. Move the "
        "region, or enlarge it",
        radius, format_vector(walls.low, geometry.dimensions), format_vector(walls.high, geometry.dimensions));
  }
  RandomStream random(0, Purpose::insertion, 0);
  for (int attempt = 0; attempt < 20'000; ++attempt) {
    if (draw_place(source, radius, source.species, walls, geometry, random)) return std::nullopt;
  }
  return fmt::format(
      "has no room: obstacles leave no place for a ball of radius {} in its region. Move the region, or enlarge it",
      radius);
}

}  // namespace carom
