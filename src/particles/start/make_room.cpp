#include "particles/start/make_room.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "collide/obstacle_field.hpp"
#include "collide/open_volume.hpp"
#include "core/random.hpp"
#include "particles/start/separation.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/overlap_grid.hpp"

namespace carom {
namespace {

/// Finds new places for the balls whose centres are inside a solid or outside a container. Pushing would not do for
/// those: the nearest way out may end at a wall, and all would crowd into one layer.
class Evacuation {
 public:
  Evacuation(std::vector<Particle>& particles, const BoxGeometry& geometry, const Bounds& walls)
      : particles_(particles),
        geometry_(geometry),
        walls_(walls),
        grid_(geometry, particles.size(), core * std::ranges::max(particles, {}, &Particle::radius).radius) {}

  /// Returns whether each ball has found a place. There it may still overlap others.
  bool run() {
    std::vector<std::uint32_t> buried;
    for (std::uint32_t id = 0; id < particles_.size(); ++id) {
      const Particle& particle = particles_[id];
      if (is_open(particle.position, geometry_, particle.species)) {
        grid_.add(particle.position, core * particle.radius, particle.species, id);
      } else {
        buried.push_back(id);
      }
    }
    return std::ranges::all_of(buried, [&](std::uint32_t id) { return move_out(id); });
  }

 private:
  /// The share of their radii within which a new place keeps clear of other balls.
  static constexpr double core = 0.6;

  /// Tries random places, further and further away.
  bool move_out(std::uint32_t id) {
    Particle& particle = particles_[id];
    RandomStream random(0, Purpose::position, id, UINT64_MAX - 1);
    const double widest = longest_side(walls_.size(), geometry_.dimensions);
    double reach = particle.radius;
    for (int tries = 0; tries < 100'000; ++tries, reach = std::min(reach * 1.004, widest)) {
      Particle moved = particle;
      for (int axis = 0; axis < geometry_.dimensions; ++axis)
        moved.position[axis] += (2 * random.uniform() - 1) * reach;
      const Vec3 way = moved.position - particle.position;
      wrap_into_box(moved.position, moved.image, geometry_);
      if (!has_room(moved) || is_barred(particle, way)) continue;
      particle = moved;
      grid_.add(particle.position, core * particle.radius, particle.species, id);
      return true;
    }
    return false;
  }

  [[nodiscard]] bool has_room(const Particle& ball) const {
    for (int axis = 0; axis < geometry_.dimensions; ++axis) {
      const double gap = std::min(ball.position[axis] - walls_.low[axis], walls_.high[axis] - ball.position[axis]);
      if (geometry_.walled[axis] && gap < ball.radius) return false;
    }
    return !find_obstacle(ball.position, ball.radius, ball.species, geometry_) &&
           !grid_.find_overlap(ball.position, core * ball.radius, ball.species);
  }

  /// Whether the `way` leads through a segment or a mesh that has balls on both sides.
  [[nodiscard]] bool is_barred(const Particle& ball, const Vec3& way) const {
    const ObstacleField& field = *geometry_.obstacles;
    const auto steps = static_cast<int>(std::min(std::sqrt(squared_norm(way)) / ball.radius, 1e4)) + 1;
    bool meets = false;
    const auto look = [&](const Surface& surface, const Vec3& /*offset*/) {
      const auto* mesh = std::get_if<Mesh>(&field.obstacles()[surface.obstacle]);
      meets = meets || surface.kind == Surface::Kind::strip || (mesh != nullptr && mesh->side == Mesh::Side::both);
    };
    for (int step = 1; step < steps && !meets; ++step) {
      field.for_within(ball.position + way * (static_cast<double>(step) / steps), 0.6 * ball.radius, ball.species,
                       geometry_, look);
    }
    return meets;
  }

  std::vector<Particle>& particles_;
  const BoxGeometry& geometry_;
  Bounds walls_;
  OverlapGrid grid_;
};

}  // namespace

std::optional<std::size_t> make_room_for_obstacles(std::vector<Particle>& particles, std::span<const Bond> bonds,
                                                   const BoxGeometry& geometry, const Bounds& walls) {
  const auto is_in_the_way = [&](const Particle& ball) {
    return find_obstacle(ball.position, ball.radius, ball.species, geometry).has_value();
  };
  if (std::ranges::none_of(particles, is_in_the_way)) return 0;

  std::vector<Particle> before = particles;
  if (!Evacuation(particles, geometry, walls).run() || !push_apart_gently(particles, bonds, geometry, walls) ||
      std::ranges::any_of(particles, is_in_the_way)) {
    particles = std::move(before);
    return std::nullopt;
  }
  std::size_t moved = 0;
  for (std::size_t id = 0; id < before.size(); ++id) moved += particles[id].position != before[id].position ? 1 : 0;
  return moved;
}

}  // namespace carom
