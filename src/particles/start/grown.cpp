#include "particles/start/grown.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "carom/core/error.hpp"
#include "numerics/portable_math.hpp"
#include "numerics/sine.hpp"
#include "particles/protocol/epoch_driver.hpp"
#include "particles/protocol/growth.hpp"
#include "particles/start/chain_placement.hpp"
#include "particles/start/molecules.hpp"
#include "particles/start/site_domain.hpp"
#include "particles/start/velocities.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/overlap_grid.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// Confines the particles to a round region, with planes that form a polygon or polyhedron just inside it. In three
/// dimensions, their normals follow a Fibonacci spiral.
void fence_in(const Ball& ball, ParticleSystem& system) {
  const bool is_flat = system.box.dimensions == 2;
  const int count = is_flat ? 64 : 128;
  const double widest_angle = is_flat ? std::numbers::pi / count : 2.9 / std::sqrt(count);
  for (int k = 0; k < count; ++k) {
    const double z = is_flat ? 0 : 1 - (2 * k + 1.0) / count;
    const auto [sine, cosine] = sine_and_cosine(2 * std::numbers::pi * k / (is_flat ? count : std::numbers::phi));
    const Vec3 inward{std::sqrt(1 - z * z) * cosine, std::sqrt(1 - z * z) * sine, z};
    system.obstacles.emplace_back(
        Plane{ball.centre - inward * (ball.radius * sine_and_cosine(widest_angle).cosine), inward});
  }
}

/// Confines the particles to the region with planes. Here a plane may cut a periodic axis, because the planes keep the
/// balls from ever crossing the ends of that axis.
void fence_in(const Region& region, ParticleSystem& system) {
  const SiteDomain outline(system.box, region, 0);
  for (int axis = 0; axis < system.box.dimensions; ++axis) {
    const bool is_whole_side = outline.low[axis] == 0 && outline.high[axis] == system.box.size[axis];
    if (outline.wraps[axis] || (is_walled(system.box, axis) && is_whole_side)) continue;
    Vec3 normal{};
    normal[axis] = 1;
    system.obstacles.insert(system.obstacles.end(), {Plane{outline.low, normal}, Plane{outline.high, normal * -1}});
  }
  if (const auto* ball = std::get_if<Ball>(&region)) fence_in(*ball, system);
}

/// Places the balls at random, so that they clear the obstacles at their full size and each other at their shrunken
/// size. Chains go first. Returns false if a ball finds no room.
bool scatter(ParticleSystem& system, std::span<const SpeciesRecipe> species, const Region& region, double scale,
             const SetUpMeans& means) {
  const BoxGeometry geometry = geometry_of(system);
  const std::vector<std::uint32_t> order = largest_first(system.particles);
  OverlapGrid grid(geometry, order.size(), scale * system.particles[order.front()].radius);
  for (std::size_t first = 0; first < order.size(); first += species[system.particles[first].species].count) {
    const std::int32_t index = system.particles[first].species;
    if (!species[index].chain) continue;
    const auto is_free = [&](const Vec3& position, std::size_t bead) {
      const double radius = species[index].radius_of(bead);
      return !find_obstacle(position, radius, index, geometry) && !grid.find_overlap(position, scale * radius, index);
    };
    const std::vector<Vec3> beads = walk_chains({species[index], index, system.box, geometry, is_free}, scale,
                                                {system.seed, Purpose::chain, first, UINT64_MAX}, means);
    if (beads.size() < species[index].count) return false;
    for (std::size_t bead = 0; bead < beads.size(); ++bead) {
      system.particles[first + bead].position = beads[bead];
      grid.add(beads[bead], scale * species[index].radius_of(bead), index, 0);
    }
  }
  for (const std::uint32_t id : order) {
    Particle& particle = system.particles[id];
    if (species[particle.species].chain) continue;
    const SiteDomain domain(system.box, region, particle.radius);
    RandomStream random(system.seed, Purpose::position, id, UINT64_MAX);
    int tries = 20'000;
    do {
      if (tries-- == 0) return false;
      particle.position = domain.draw(random);
    } while (find_obstacle(particle.position, particle.radius, particle.species, geometry) ||
             grid.find_overlap(particle.position, scale * particle.radius, particle.species));
    grid.add(particle.position, scale * particle.radius, particle.species, id);
  }
  return true;
}

/// Makes one attempt at growing back. `speed` is how fast growth brings the surfaces of a typical pair together, in
/// units of the thermal speed.
GrowthOutcome grow_back(const ParticleSystem& system, double scale, double speed, const SetUpMeans& means) {
  EpochDriver driver(make_state(system), Engine::tiled, make_workers(means.threads));
  const State& state = driver.state();
  const Scales first = state.scales;
  const double rate = speed / (2 * std::sqrt(first.mean_radius * first.largest_radius));
  const double duration = (1 / scale - 1) / rate;
  driver.change([&](State& edited) {
    // The growth may not ease off near jamming, because the caller starts again at a lower speed if it jams.
    start_growth(edited, {rate, duration}, 1).may_ease = false;
  });
  try {
    while (!driver.step(duration)) means.report("growing the balls", driver.time() / duration);
  } catch (const RunError&) {
    const double reached = scale * state.scales.largest_radius * state.epoch.scale(state.now) / first.largest_radius;
    return {.share = ball_volume(reached, state.box.dimensions) / ball_volume(1, state.box.dimensions)};
  }
  GrowthOutcome grown{.share = 1};
  for (std::size_t id = 0; id < state.size(); ++id) grown.particles.push_back(particle_now(state, id));
  return grown;
}

}  // namespace

void keep_roles_of_presence(ParticleSystem& system) {
  std::vector<ObstacleRole> roles;
  for (const ObstacleRole& role : system.conditions.obstacles) {
    // The others belong to copies of the box that have not been made yet.
    if (role.first < system.obstacles.size() && (!role.active || !role.species.empty()))
      roles.push_back({.first = role.first, .count = role.count, .active = role.active, .species = role.species});
  }
  system.conditions = {.obstacles = std::move(roles)};
}

ParticleSystem shrunken(ParticleSystem system, double scale) {
  for (Particle& particle : system.particles) {
    particle.radius *= scale;
    particle.mass = 1;
  }
  for (Contact& contact : system.contacts) contact.distance *= scale;
  keep_roles_of_presence(system);
  system.angular_velocities = {};
  system.box.gravity = {};
  return system;
}

GrowthOutcome grow_back_with_retries(ParticleSystem system, double scale, const SetUpMeans& means) {
  const std::int32_t last_species = std::ranges::max(system.particles, {}, &Particle::species).species;
  draw_velocities(system, std::vector<SpeciesRecipe>(static_cast<std::size_t>(last_species) + 1), system.seed);

  // Slower growth jams at a higher volume. Each speed is paired with about the largest share of the volume that slower
  // growth could still gain.
  constexpr std::array<std::pair<double, double>, 3> speeds_and_gains{{{0.1, 0.1}, {0.01, 0.03}, {0.001, 0}}};
  GrowthOutcome grown;
  for (const auto& [speed, gain] : speeds_and_gains) {
    grown = grow_back(system, scale, speed, means);
    if (!grown.particles.empty() || grown.share < 1 - gain) break;
  }
  return grown;
}

GrowthOutcome place_by_growth(ParticleSystem system, std::span<const SpeciesRecipe> species, const Region& region,
                              double fraction, const SetUpMeans& means) {
  fence_in(region, system);
  constexpr double easy_fraction = 0.2;
  double scale = std::min(portable_root(easy_fraction / fraction, system.box.dimensions), 0.95);
  double least_scale = 0;
  for (std::size_t first = 0; first < system.particles.size();
       first += species[system.particles[first].species].count) {
    const SpeciesRecipe& kind = species[system.particles[first].species];
    if (!kind.chain) continue;
    std::vector<std::int32_t> beads(kind.count);
    std::iota(beads.begin(), beads.end(), static_cast<std::int32_t>(first));
    append_chain_bonds(*kind.chain, beads, system.bonds);
    if (system.box.dimensions == 2) least_scale = std::max(least_scale, std::min(least_scale_in_plane(kind), 0.95));
  }
  scale = std::max(scale, least_scale);
  // Three bonds between very small beads can pass through each other's middles, and lock as the beads grow. So chains
  // shrink by small steps.
  const auto [factor, most_steps] = system.bonds.empty() ? std::pair(0.5, 5) : std::pair(0.94, 20);
  for (int steps = 0; !scatter(system, species, region, scale, means); ++steps) {
    if (steps == most_steps || scale == least_scale) return {};
    scale = std::max(scale * factor, least_scale);
  }
  return grow_back_with_retries(shrunken(std::move(system), scale), scale, means);
}

}  // namespace carom
