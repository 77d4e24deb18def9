#include "particles/validation/setting_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "carom/core/error.hpp"
#include "collide/wall.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/material_faults.hpp"
#include "particles/validation/pair_faults.hpp"
#include "particles/validation/source_faults.hpp"
#include "particles/validation/validation.hpp"

namespace carom {

std::optional<std::string> range_fault(std::string_view name, double value, double lowest, double highest) {
  if (value >= lowest && value <= highest) return std::nullopt;
  return fmt::format("has the {} {}; use a number from {:g} to {:g}", name, value, lowest, highest);
}

std::optional<std::string> contact_fault(const Contact& contact) {
  for (const std::int32_t species : {contact.first, contact.second}) {
    if (auto fault = range_fault("species", species, 0, ContactTable::most_species - 1)) return fault;
  }
  return range_fault("distance", contact.distance, 0, largest_magnitude);
}

std::optional<std::string> wall_fault(const Conditions& conditions, int wall, const Box& box, double largest_radius) {
  const Wall& own = conditions.walls[wall];
  const int axis = axis_of(wall);
  const bool has_material = conditions.materials.walls[wall] != Material{};
  if (own == Wall{} && !has_material) return std::nullopt;
  if (!is_walled(box, axis)) {
    return fmt::format(R"(is on the side {}, where the box has no wall; use the boundary "walls" for that axis)",
                       wall_name(wall));
  }
  if (auto fault = range_fault("temperature", own.temperature, 0, largest_magnitude * largest_magnitude)) return fault;
  if (auto fault = range_fault("frequency", own.frequency, 0, largest_magnitude)) return fault;
  if (own.temperature > 0 && has_material)
    return "has a temperature, so it draws new velocities and takes no restitution or friction; keep one of the two";
  if (const auto fault = velocity_fault(own.velocity, box)) return "has a velocity that " + *fault;
  if (auto fault = range_fault("pressure", own.pressure, 0, largest_magnitude * largest_magnitude)) return fault;
  if ((own.amplitude != 0 ? 1 : 0) + (own.velocity[axis] != 0 ? 1 : 0) + (own.pressure > 0 ? 1 : 0) > 1) {
    return fmt::format(
        "is moved along {} in two ways; keep one of an amplitude, a pressure and a velocity along that axis",
        axis_names[axis]);
  }
  if (own.absorbs && (own.temperature > 0 || own.pressure > 0 || has_material)) {
    return "absorbs, so no ball bounces off it and it takes no temperature, pressure, restitution or friction; keep "
           "one of the two";
  }
  if (own.amplitude == 0) return std::nullopt;
  if (own.temperature > 0) return "has both a temperature and an amplitude; keep one of the two";
  const double room =
      std::max(box.size[axis] - 2 * largest_radius - std::abs(conditions.walls[wall ^ 1].amplitude), 0.0);
  if (std::abs(own.amplitude) <= room) return std::nullopt;
  return fmt::format("has the amplitude {}, which would crush the largest ball; use at most {:g}", own.amplitude, room);
}

std::optional<std::string> drag_fault(double drag, const Vec3& gravity) {
  if (!(drag >= 0 && drag <= largest_magnitude))
    return fmt::format("is {}; use a number from 0 to {:g}", drag, largest_magnitude);
  if (drag == 0 || gravity == Vec3{}) return std::nullopt;
  return fmt::format(R"(is {}, and cannot act under gravity; use 0, or the thermostat "langevin" with that rate)",
                     drag);
}

std::optional<std::string> shear_fault(const Conditions& conditions, const Box& box, std::size_t obstacles) {
  const double rate = conditions.shear_rate;
  if (rate == 0) return std::nullopt;
  if (!(std::abs(rate) >= smallest_magnitude && std::abs(rate) <= largest_magnitude)) {
    return fmt::format("is {}; use 0, or a number of {:g} to {:g} in size", rate, smallest_magnitude,
                       largest_magnitude);
  }
  if (is_walled(box, 0)) {
    return fmt::format(
        R"(is {}, but the box has walls along x, across the flow; use the boundary "periodic" for x and y)", rate);
  }
  if (is_walled(box, 1)) {
    return fmt::format(
        R"(is {}, but the box has walls along y, where its periodic images would slide; use the boundary "periodic" for x and y, or shear between rough walls with a `velocity` instead)",
        rate);
  }
  if (obstacles > 0) {
    return fmt::format(
        "is {}, but fixed obstacles cannot follow the sliding images of the box; leave out one of the two", rate);
  }
  if (conditions.drag > 0) {
    return fmt::format(
        R"(is {}, but drag would stop the flow; leave it out, or use the thermostat "langevin", which acts about the flow)",
        rate);
  }
  if (box.gravity[0] != 0 || box.gravity[1] != 0) {
    return fmt::format(
        "is {}, but nothing would hold the balls against gravity along x or y; use gravity along z alone, or none",
        rate);
  }
  return std::nullopt;
}

void validate_shear(const Conditions& conditions, const Box& box, std::size_t obstacles) {
  if (const auto fault = shear_fault(conditions, box, obstacles)) throw InputError("the shear rate " + *fault);
  if (box.tilt == 0) return;
  if (obstacles > 0)
    throw InputError("the box is tilted, so it can have no obstacles; start from a box that has not been sheared");
  if (box.gravity[0] != 0 || box.gravity[1] != 0) {
    throw InputError(
        "shear has tilted the box, so it can have no gravity along x or y; use gravity along z alone, or none");
  }
}

void validate_conditions(const Conditions& conditions, const Box& box, double largest_radius, std::size_t obstacles) {
  const auto require = [](std::string_view name, const std::optional<std::string>& fault) {
    if (fault) throw InputError(fmt::format("{} {}", name, *fault));
  };
  const auto& [collisions, thermostat, walls, materials, drag, shear_rate, roles, sources, swap_rate] = conditions;
  validate_materials(conditions, obstacles);
  require("the drag", drag_fault(drag, box.gravity));
  validate_shear(conditions, box, obstacles);
  require("the swaps", range_fault("rate", swap_rate, 0, largest_magnitude));
  if (const auto fault = combination_fault(conditions, false)) throw InputError(*fault);
  if (const auto& sleep = collisions.sleep) {
    require("sleep", range_fault("speed", sleep->speed.value_or(1), smallest_magnitude, largest_magnitude));
    require("sleep", range_fault("time", sleep->time.value_or(1), smallest_magnitude, largest_magnitude));
    require("sleep", range_fault("wake_speed", sleep->wake_speed.value_or(0), 0, largest_magnitude));
  }
  require("collisions", range_fault("collapse_time", collisions.collapse_time.value_or(0), 0, largest_magnitude));
  require("collisions", range_fault("elastic_speed", collisions.elastic_speed.value_or(0), 0, largest_magnitude));
  if (thermostat.kind != Thermostat::Kind::none) {
    require("the thermostat", range_fault("temperature", thermostat.temperature, 1e-30, 1e30));
    require("the thermostat", range_fault("rate", thermostat.rate, smallest_magnitude, largest_magnitude));
  }
  for (int wall = 0; wall < wall_count; ++wall)
    require("wall " + wall_name(wall), wall_fault(conditions, wall, box, largest_radius));
  for (std::size_t index = 0; index < sources.size(); ++index)
    require(fmt::format("source {}", index), source_fault(sources[index], box));
  std::vector<ObstacleRole> sorted = roles;
  std::ranges::sort(sorted, {}, &ObstacleRole::first);
  for (std::size_t end = 0; const ObstacleRole& role : sorted) {
    const std::string name = fmt::format("the role of obstacle {}", role.first);
    if (role.first < end || role.count == 0 || role.first >= obstacles || role.count > obstacles - role.first) {
      throw InputError(
          fmt::format("{} covers {}; list each of the {} obstacles at most once", name, role.count, obstacles));
    }
    end = role.first + role.count;
    require(name, range_fault("temperature", role.temperature, 0, largest_magnitude * largest_magnitude));
    for (const std::int32_t species : role.species) require(name, range_fault("species", species, 0, INT32_MAX));
  }
}

}  // namespace carom
