#include "particles/validation/validation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "carom/core/error.hpp"
#include "particles/state/bond_graph.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/overlap_grid.hpp"
#include "particles/validation/pair_faults.hpp"
#include "particles/validation/setting_faults.hpp"

namespace carom {
namespace {

std::string name_of(const ParticleSystem& system, std::size_t index) {
  return system.describe ? system.describe(index) : fmt::format("particle {}", index);
}

std::optional<std::string> fit_fault(const Particle& particle, const Box& box, const Bounds& walls, int axis) {
  const double side = box.size[axis];
  const double diameter = 2 * particle.radius;
  const double tolerance = overlap_tolerance * diameter;
  const char name = axis_names[axis];
  if (diameter > side + tolerance) {
    return fmt::format("its diameter {} exceeds the box's side of {} along {}; use a smaller radius or a larger box",
                       diameter, side, name);
  }
  // In a larger box, a double could no longer resolve the particle's position to a thousandth of its size.
  if (side > 1e12 * particle.radius) {
    return fmt::format("its radius {} is lost in rounding beside the box's side of {}; use at least {:g}",
                       particle.radius, side, 1e-12 * side);
  }
  const bool walled = is_walled(box, axis);
  const double inset = walled ? particle.radius : 0;
  const double coordinate = particle.position[axis];
  const double lowest = walls.low[axis] + inset;
  const double highest = walls.high[axis] - inset;
  if (coordinate >= lowest - tolerance && coordinate <= highest + tolerance) return std::nullopt;
  return fmt::format("{} is {}, so the ball is outside the box; {} use {} to {}{}", name, coordinate,
                     walled ? fmt::format("with walls and the radius {},", particle.radius) : "for this periodic axis",
                     lowest, highest, coordinate > highest ? ", or a larger box" : "");
}

std::optional<std::string> particle_fault(const Particle& particle, const Box& box, const Bounds& walls) {
  if (!(particle.radius >= smallest_magnitude && particle.radius <= largest_magnitude)) {
    return fmt::format("radius is {}; use a positive number, {:g} to {:g}", particle.radius, smallest_magnitude,
                       largest_magnitude);
  }
  if (!(particle.mass >= 1e-30 && particle.mass <= 1e30)) {
    return fmt::format("mass is {}; use a positive number, 1e-30 to 1e+30", particle.mass);
  }
  if (particle.species < 0) return fmt::format("species is {}; use 0 or more", particle.species);
  if (const auto fault = vector_fault(particle.position, box.dimensions)) return "position " + *fault;
  if (const auto fault = velocity_fault(particle.velocity, box)) return "velocity " + *fault;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (auto fault = fit_fault(particle, box, walls, axis)) return fault;
  }
  return std::nullopt;
}

void validate_no_overlaps(const ParticleSystem& system) {
  const std::vector<Particle>& particles = system.particles;
  const std::vector<std::uint32_t> order = largest_first(particles);
  const double largest = order.empty() ? 0 : particles[order.front()].radius;
  const BoxGeometry geometry = geometry_of(system);
  validate_conditions(system.conditions, system.box, largest, system.obstacles.size());
  if (largest * geometry.contacts.largest_factor() > 8 * narrowest_gap(system.box, {})) {
    throw InputError("a contact distance is many times the box's shortest side; use a shorter one, or a larger box");
  }
  if (has_steps(system.conditions) || !system.bonds.empty()) {
    validate_pairs(particles, system.bonds, system.conditions, geometry, [&](std::size_t id) {
      return system.describe ? fmt::format("particle {} ({})", id, system.describe(id)) : name_of(system, id);
    });
  }
  const BondGraph bonds(system.bonds, particles.size());
  OverlapGrid grid(geometry, particles.size(), largest);
  for (const std::uint32_t id : order) {
    const Particle& particle = particles[id];
    if (const auto fault = obstacle_overlap_fault(particle, geometry))
      throw InputError(fmt::format("{}: {}", name_of(system, id), *fault));
    if (const auto other_id = grid.find_overlap(particle.position, particle.radius, particle.species, bonds.of(id))) {
      const Particle& other = particles[*other_id];
      const double distance = std::sqrt(squared_norm(nearest_image(particle.position - other.position, geometry)));
      throw InputError(fmt::format(
          "{}: the ball at {} overlaps the one at {} ({}). Their centres are {:.12g} apart; move them to at least "
          "{:.12g}, use smaller radii, or set start.regrow = true to have them pushed apart",
          name_of(system, id), format_vector(particle.position, geometry.dimensions),
          format_vector(other.position, geometry.dimensions), name_of(system, *other_id), distance,
          (particle.radius + other.radius) * geometry.contacts.factor(particle.species, other.species)));
    }
    grid.add(particle.position, particle.radius, particle.species, id);
  }
}

}  // namespace

std::vector<std::uint32_t> largest_first(std::span<const Particle> particles) {
  std::vector<std::uint32_t> order(particles.size());
  std::iota(order.begin(), order.end(), 0U);
  const auto radius_of = [&](std::uint32_t id) { return particles[id].radius; };
  if (!std::ranges::is_sorted(order, std::greater(), radius_of))
    std::ranges::stable_sort(order, std::greater(), radius_of);
  return order;
}

std::string format_vector(const Vec3& vector, int dimensions) {
  return fmt::format("({})", fmt::join(vector.begin(), vector.begin() + dimensions, ", "));
}

std::optional<std::string> vector_fault(const Vec3& vector, int dimensions) {
  if (!std::ranges::all_of(vector, [](double component) { return std::abs(component) <= largest_magnitude; })) {
    return fmt::format("is {}; use finite numbers of at most {:g} in size", format_vector(vector, dimensions),
                       largest_magnitude);
  }
  if (dimensions == 2 && vector[2] != 0) {
    return fmt::format("is {} in a box of two dimensions; use 0 for z, or three dimensions", format_vector(vector, 3));
  }
  return std::nullopt;
}

std::optional<std::string> velocity_fault(const Vec3& velocity, const Box& box) {
  return vector_fault(velocity, box.dimensions);
}

std::optional<std::string> gravity_fault(const Vec3& gravity, const Box& box) {
  if (auto fault = vector_fault(gravity, box.dimensions)) return fault;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (gravity[axis] == 0) continue;
    if (std::abs(gravity[axis]) < smallest_magnitude) {
      return fmt::format("is {} along {}; use 0, or at least {:g} in size", gravity[axis], axis_names[axis],
                         smallest_magnitude);
    }
  }
  return std::nullopt;
}

void validate_spins(std::span<const Vec3> spins, std::size_t particles, const Box& box) {
  if (spins.size() != particles) {
    throw InputError(
        fmt::format("there are {} angular velocities; give one for each of the {} particles", spins.size(), particles));
  }
  for (std::size_t id = 0; id < particles; ++id) {
    const Vec3& spin = spins[id];
    if (const auto fault = vector_fault(spin, 3))
      throw InputError(fmt::format("particle {}: angular velocity {}", id, *fault));
    if (box.dimensions == 2 && (spin[0] != 0 || spin[1] != 0)) {
      throw InputError(
          fmt::format("particle {}: angular velocity is {}, but a disk turns about z alone; use 0 for x and y", id,
                      format_vector(spin, 3)));
    }
  }
}

void validate_box(const Box& box) {
  if (box.dimensions != 2 && box.dimensions != 3) {
    throw InputError(fmt::format("box.dimensions is {}; use 2 or 3", box.dimensions));
  }
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.size[axis] >= smallest_magnitude && box.size[axis] <= largest_magnitude) continue;
    throw InputError(fmt::format("box.size is {} along {}; use a positive number, {:g} to {:g}", box.size[axis],
                                 axis_names[axis], smallest_magnitude, largest_magnitude));
  }
  if (const auto fault = gravity_fault(box.gravity, box)) throw InputError("box.gravity " + *fault);
  if (box.tilt != 0 && !(is_periodic(box, 0) && is_periodic(box, 1) && std::abs(box.tilt) <= box.size[0])) {
    throw InputError(fmt::format(
        "box.tilt is {}; use 0, or at most the side along x in a box that is periodic along x and y", box.tilt));
  }
}

void validate_each_part(const ParticleSystem& system, const std::optional<Bounds>& walls) {
  validate_box(system.box);
  if (system.obstacles.size() > max_obstacles) {
    throw InputError(fmt::format("there are {} obstacles; use at most {}", system.obstacles.size(), max_obstacles));
  }
  for (std::size_t index = 0; index < system.obstacles.size(); ++index) {
    if (const auto fault = obstacle_fault(system.obstacles[index], system.box))
      throw InputError(fmt::format("obstacle {} {}", index, *fault));
  }
  for (std::size_t index = 0; index < system.contacts.size(); ++index) {
    if (const auto fault = contact_fault(system.contacts[index]))
      throw InputError(fmt::format("contact {} {}", index, *fault));
  }
  for (std::size_t species = 0; species < system.inertia.size(); ++species) {
    if (const auto fault = range_fault("inertia", system.inertia[species], smallest_inertia, largest_inertia))
      throw InputError(fmt::format("species {} {}", species, *fault));
  }
  if (!system.angular_velocities.empty())
    validate_spins(system.angular_velocities, system.particles.size(), system.box);
  for (std::size_t index = 0; index < system.particles.size(); ++index) {
    if (const auto fault =
            particle_fault(system.particles[index], system.box, walls.value_or(Bounds{{}, system.box.size}))) {
      throw InputError(fmt::format("{}: {}", name_of(system, index), *fault));
    }
  }
}

void validate(const ParticleSystem& system, const std::optional<Bounds>& walls) {
  validate_box(system.box);
  if ((system.particles.empty() && system.conditions.sources.empty()) || system.particles.size() > max_particles) {
    throw InputError(
        fmt::format("the system has {} particles; use 1 to {}, or a source", system.particles.size(), max_particles));
  }
  validate_each_part(system, walls);
  validate_no_overlaps(system);
}

}  // namespace carom
