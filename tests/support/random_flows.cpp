#include "support/random_flows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "carom/core/error.hpp"
#include "particles/protocol/epoch_driver.hpp"
#include "particles/protocol/epochs.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/validation.hpp"
#include "support/dice.hpp"
#include "support/random_grains.hpp"

namespace carom::test {
namespace {

/// Turns a case into one that flows, with rates that make a difference within its time.
class FlowDrawer {
 public:
  FlowDrawer(Dice& dice, RandomCase& drawn)
      : dice_(dice),
        drawn_(drawn),
        system_(drawn.system),
        box_(system_.box),
        conditions_(system_.conditions),
        scales_(make_state(system_).scales),
        speed_(scales_.mean_radius / drawn.t_end) {}

  void draw() {
    drawn_.flows = true;
    if (dice_.chance(0.4)) {
      shear();
    } else {
      if (dice_.chance(0.4)) fall_through_sides();
      if (dice_.chance(0.5)) add_shapes();
      give_roles();
    }
    for (int wall = 0; wall < 2 * box_.dimensions; ++wall) {
      if (is_walled(box_, axis_of(wall))) drive(wall);
    }
    if (has_sinks(conditions_) && dice_.chance(0.6)) add_source(true);
    if (dice_.chance(0.25)) add_source(false);
    if (changes_number(conditions_) || has_travelling_walls(conditions_)) drawn_.growth = {};
    const BoxGeometry geometry = geometry_of(system_);
    std::erase_if(system_.particles, [&](const Particle& particle) {
      return find_obstacle(particle.position, particle.radius, particle.species, geometry).has_value();
    });
    if (!system_.angular_velocities.empty()) system_.angular_velocities.resize(system_.particles.size());
  }

 private:
  void note(std::string_view feature) { drawn_.description += fmt::format(", {}", feature); }

  void shear() {
    for (int wall = 0; wall < 4; ++wall) {
      box_.boundary[axis_of(wall)] = Boundary::periodic;
      box_.gravity[axis_of(wall)] = 0;
      conditions_.walls[wall] = {};
      conditions_.materials.walls[wall] = {};
    }
    system_.obstacles.clear();
    conditions_.materials.obstacles.clear();
    conditions_.drag = 0;
    if (dice_.chance(0.4)) box_.tilt = dice_.one_of({0.5, -0.5, 0.13, -0.31}) * box_.size[0];
    if (box_.tilt == 0 || dice_.chance(0.7))
      conditions_.shear_rate = dice_.one_of({0.01, 0.5, -1, 3, -3}) / drawn_.t_end;
    // In a nearly empty box, so fast a flow would sweep the images past each other hundreds of times.
    conditions_.shear_rate *= std::min(20 * box_.size[0] / box_.size[1], 1.0);
    const bool follows_flow = dice_.chance(0.8);
    for (Particle& particle : system_.particles) {
      if (follows_flow)
        particle.velocity = particle.velocity + flow_at(particle.position, box_, conditions_.shear_rate);
    }
    // A tilt would bring the balls at the two sides together.
    std::erase_if(system_.particles, [&](const Particle& particle) {
      return box_.tilt != 0 &&
             std::min(particle.position[1], box_.size[1] - particle.position[1]) < 1.2 * particle.radius;
    });
    note(fmt::format("sheared at {} from the tilt {}", conditions_.shear_rate, box_.tilt));
  }

  void fall_through_sides() {
    conditions_.drag = 0;
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      if (is_periodic(box_, axis)) box_.gravity[axis] = dice_.one_of({0, 3, -20}) * speed_ / drawn_.t_end;
    }
    note("gravity along periodic axes");
  }

  Vec3 point() {
    Vec3 drawn{};
    for (int axis = 0; axis < box_.dimensions; ++axis) drawn[axis] = dice_.between(0, box_.size[axis]);
    return drawn;
  }

  void add_shapes() {
    const double width = narrowest_gap(box_, {});
    const Vec3 middle = box_.size * 0.5;
    if (width < 6 * scales_.largest_radius) return;
    drawn_.growth.rate = std::min(drawn_.growth.rate, 0.0);
    const auto nearby = [&](const Vec3& place) {
      return place + (point() - middle) * (0.5 * width / longest_side(box_.size, 3));
    };
    if (box_.dimensions == 3 && dice_.chance(0.3)) {
      system_.obstacles.emplace_back(
          Cylinder{{middle[0], middle[1], 0}, {middle[0], middle[1], box_.size[2]}, 0.49 * width, true});
    } else if (dice_.chance(0.5)) {
      system_.obstacles.emplace_back(FixedBall{middle, 0.49 * width, true});
    }
    if (box_.dimensions == 3) {
      const Vec3 from = point();
      system_.obstacles.emplace_back(Cylinder{from, nearby(from), dice_.one_of({0.01, 0.1}) * width});
      Mesh fan;
      const Vec3 hub = point();
      for (Vec3 last = nearby(hub); fan.triangles.size() < 6; last = fan.triangles.back()[2])
        fan.triangles.push_back({hub, last, nearby(hub)});
      system_.obstacles.emplace_back(fan);
    }
    note("shapes");
  }

  void give_roles() {
    for (std::size_t obstacle = 0; obstacle < system_.obstacles.size(); ++obstacle) {
      ObstacleRole role{.first = obstacle, .active = dice_.chance(0.9), .absorbs = dice_.chance(0.2)};
      if (!role.absorbs && dice_.chance(0.2)) role.temperature = 1;
      if (dice_.chance(0.2)) role.species = {dice_.chance(0.5) ? 0 : 1};
      conditions_.obstacles.push_back(role);
    }
  }

  void drive(int wall) {
    Wall& own = conditions_.walls[wall];
    const int axis = axis_of(wall);
    if (dice_.chance(0.2)) {
      own = {.absorbs = true};
      conditions_.materials.walls[wall] = {};
      note(wall_name(wall) + " absorbs");
    }
    if (dice_.chance(0.3)) own.velocity[(axis + 1) % box_.dimensions] = dice_.one_of({-1, 2});
    if (own.amplitude != 0 || box_.size[axis] < 8 * scales_.largest_radius) return;
    if (dice_.chance(0.25)) {
      // It may leave the box far behind. Obstacles could trap a ball before a wall that comes in.
      const double travel = system_.obstacles.empty() ? dice_.one_of({0.03, -0.2, -3}) : -0.2;
      own.velocity[axis] =
          inward_sign(wall) * std::max(travel * box_.size[axis], -100 * scales_.mean_radius) / drawn_.t_end;
      note(wall_name(wall) + " travels");
    } else if (!own.absorbs && system_.obstacles.empty() && dice_.chance(0.2)) {
      own.pressure = dice_.one_of({0.3, 3}) * static_cast<double>(system_.particles.size()) /
                     volume_of(box_.size, box_.dimensions);
      note(wall_name(wall) + " bears a pressure");
    }
  }

  void add_source(bool recycles) {
    conditions_.sources.push_back({.species = recycles ? ParticleSource::every_species : 0,
                                   .to = box_.size,
                                   .rate = recycles ? 0 : dice_.one_of({3, 12}) / drawn_.t_end,
                                   .recycles = recycles,
                                   .radii = {scales_.smallest_radius, 0.7 * scales_.smallest_radius},
                                   .mass = dice_.one_of({1, 2}),
                                   .temperature = dice_.one_of({0, 1})});
    note(recycles ? "recycled" : "fed");
  }

  Dice& dice_;
  RandomCase& drawn_;
  ParticleSystem& system_;
  Box& box_;
  Conditions& conditions_;
  const Scales scales_;
  /// A radius in the whole time.
  const double speed_;
};

}  // namespace

bool ends_in_good_time(const RandomCase& drawn, double events_each) {
  if (drawn.system.particles.empty() && drawn.growth.rate != 0) return false;
  EpochDriver driver(drawn.start(), Engine::tiled, make_workers(1));
  const double most = 20 * events_each * static_cast<double>(drawn.system.particles.size() + 100);
  while (!driver.step(drawn.t_end)) {
    if (static_cast<double>(driver.state().tally.events()) > most) return false;
  }
  return true;
}

RandomCase random_flow(std::uint64_t seed, int particles, double events_each) {
  Dice dice(seed, 4);
  // Some cases are slow whatever flow they get, so each try begins with another.
  for (std::uint64_t base = seed;; base += 1'000'000'000) {
    RandomCase drawn =
        dice.chance(0.5) ? random_case(base, particles, events_each) : random_grains(base, particles, events_each);
    FlowDrawer(dice, drawn).draw();
    try {
      validate(drawn.system);
      if (ends_in_good_time(drawn, events_each)) return drawn;
    } catch (const InputError&) {
      continue;  // No ball is left, or those at the sides overlap: draw another flow.
    } catch (const RunError&) {
      continue;  // The flow has jammed, or a source has no room.
    }
  }
}

double deepest_overlap_in_flow(const State& state, const ParticleSystem& start) {
  const Bounds walls = bounds_now(state);
  Box box = state.box;
  box.size = walls.size();
  double deepest = -never;
  std::vector<Particle> particles;
  for (std::size_t row = 0; row < state.present(); ++row) {
    Particle& particle = particles.emplace_back(particle_now(state, id_in_row(state, row)));
    if (find_obstacle(particle.position, particle.radius, particle.species, state.epoch)) deepest = 1;
    particle.position = particle.position - walls.low;
  }
  return std::max(deepest,
                  deepest_overlap(particles, {.box = box, .particles = start.particles, .contacts = start.contacts}));
}

}  // namespace carom::test
