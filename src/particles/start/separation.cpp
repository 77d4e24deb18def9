#include "particles/start/separation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "collide/obstacle_field.hpp"
#include "core/random.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/bond_graph.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/overlap_grid.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// The skin of the Verlet neighbour list, as a share of each radius. The list holds the pairs that would overlap if the
/// balls were this much larger.
constexpr double skin = 0.2;

/// Relaxes the overlaps as if they were repulsive springs, by Nesterov's accelerated descent with restarts. A ball that
/// nothing pushes stays exactly where it is, so a start with a few overlaps changes only near them.
class Separation {
 public:
  /// No ball moves by more than `longest_step` times its radius at once.
  Separation(std::vector<Particle>& particles, std::span<const Bond> bonds, BoxGeometry geometry, const Bounds& walls,
             double longest_step)
      : particles_(particles),
        bonds_(bonds),
        geometry_(std::move(geometry)),
        walls_(walls),
        longest_step_(longest_step),
        pushes_(particles_.size()),
        steps_(particles_.size()),
        contacts_(particles_.size()) {
    list_pairs();
  }

  /// Computes the push on each ball, as if all balls were larger by the share `margin`. Without a margin they would
  /// approach contact for ever, and the run would start with a burst of collisions.
  void find_pushes(double margin) {
    std::ranges::fill(pushes_, Vec3{});
    std::ranges::fill(contacts_, 0);
    energy = deepest = 0;
    for (const auto& [first, second] : pairs_) push_pair(first, second, margin);
    for (const Bond& bond : bonds_) push_bond(bond, margin);
    for (std::uint32_t id = 0; id < particles_.size(); ++id) push_from_surfaces(id, margin);
  }

  void move() {
    double progress = 0;
    for (std::size_t id = 0; id < particles_.size(); ++id) progress += dot(pushes_[id], steps_[id]);
    moves_since_restart_ = progress > 0 ? moves_since_restart_ + 1 : 0;
    const double inertia = moves_since_restart_ / (moves_since_restart_ + 3);
    bool is_outdated = false;
    for (std::size_t id = 0; id < particles_.size(); ++id) {
      Particle& particle = particles_[id];
      // With this step size, an isolated pair is separated in one move, and a ball with many contacts does not
      // overshoot.
      const Vec3 descent = pushes_[id] * (1 / (contacts_[id] + 1));
      steps_[id] = contacts_[id] > 0 ? steps_[id] * inertia + descent : Vec3{};
      if (const double longest = longest_step_ * particle.radius; squared_norm(steps_[id]) > longest * longest)
        steps_[id] = steps_[id] * (longest / std::sqrt(squared_norm(steps_[id])));
      particle.position = particle.position + steps_[id];
      wrap_into_box(particle.position, particle.image, geometry_);
      const double allowed = skin / 2 * particle.radius;
      is_outdated =
          is_outdated || squared_norm(nearest_image(particle.position - listed_at_[id], geometry_)) > allowed * allowed;
    }
    if (is_outdated) list_pairs();
  }

  /// `energy` is the sum of the squared overlaps, including the margin. `deepest` is the largest overlap without the
  /// margin. Both measure overlaps as shares of the contact distance.
  double energy = 0;
  double deepest = 0;

 private:
  void list_pairs() {
    const std::vector<std::uint32_t> order = largest_first(particles_);
    OverlapGrid grid(geometry_, order.size(), (1 + skin) * particles_[order.front()].radius);
    const BondGraph bonded(bonds_, order.size());
    pairs_.clear();
    listed_at_.resize(order.size());
    for (const std::uint32_t id : order) {
      const Particle& particle = particles_[id];
      const double radius = (1 + skin) * particle.radius;
      grid.for_overlaps(particle.position, radius, particle.species, [&](std::uint32_t other) {
        if (std::ranges::count(bonded.of(id), other) == 0) pairs_.emplace_back(id, other);
      });
      grid.add(particle.position, radius, particle.species, id);
      listed_at_[id] = particle.position;
    }
    std::ranges::sort(pairs_);
    pairs_.erase(std::ranges::unique(pairs_).begin(), pairs_.end());
  }

  /// Adds the push of one contact to a ball, along the unit vector `outward`.
  void push(std::uint32_t id, const Vec3& outward, double distance, double contact, double margin) {
    const double depth = contact * (1 + margin) - distance;
    // An overlap that is only rounding must not count as a contact, or the ball would keep its inertia and coast on.
    if (depth <= contact * margin / 1024) return;
    pushes_[id] = pushes_[id] + outward * depth;
    ++contacts_[id];
    energy += depth * depth / (contact * contact);
    deepest = std::max(deepest, 1 - distance / contact);
  }

  /// The unit vector along `offset`. If two centres coincide, the direction is random.
  [[nodiscard]] Vec3 direction_of(Vec3 offset, std::uint32_t id) const {
    if (squared_norm(offset) == 0) {
      RandomStream random(0, Purpose::position, id);
      for (int axis = 0; axis < geometry_.dimensions; ++axis) offset[axis] = draw_normal(random);
    }
    return offset * (1 / std::sqrt(squared_norm(offset)));
  }

  void push_pair(std::uint32_t first, std::uint32_t second, double margin) {
    const Particle& a = particles_[first];
    const Particle& b = particles_[second];
    const Vec3 offset = nearest_image(a.position - b.position, geometry_);
    const double contact = (a.radius + b.radius) * geometry_.contacts.factor(a.species, b.species);
    const double distance = std::sqrt(squared_norm(offset));
    if (distance >= contact * (1 + margin)) return;
    const Vec3 outward = direction_of(offset, first);
    push(first, outward, distance, contact, margin);
    push(second, outward * -1, distance, contact, margin);
  }

  /// A bond that is too long counts as an overlap of the same depth.
  void push_bond(const Bond& bond, double margin) {
    const Vec3 offset = nearest_image(particles_[bond.first].position - particles_[bond.second].position, geometry_);
    const double distance = std::sqrt(squared_norm(offset));
    const Vec3 outward = direction_of(offset, bond.first);
    const double within = std::min(margin, (1 - bond.shortest / bond.longest) / 4);
    for (const auto& [id, sign] : {std::pair(bond.first, 1.0), {bond.second, -1.0}}) {
      push(id, outward * sign, distance, bond.shortest, within);
      push(id, outward * -sign, 2 * bond.longest - distance, bond.longest, within);
    }
  }

  void push_from_surfaces(std::uint32_t id, double margin) {
    const Vec3& position = particles_[id].position;
    const double radius = particles_[id].radius;
    for (int axis = 0; axis < geometry_.dimensions; ++axis) {
      if (!geometry_.walled[axis]) continue;
      Vec3 inward{};
      inward[axis] = 1;
      push(id, inward, position[axis] - walls_.low[axis], radius, margin);
      push(id, inward * -1, walls_.high[axis] - position[axis], radius, margin);
    }
    if (!geometry_.obstacles) return;
    geometry_.obstacles->for_within(
        position, radius * (1 + margin), particles_[id].species, geometry_,
        [&](const Surface& surface, const Vec3& offset) {
          // Beyond a segment's ends, the balls that cap it do the pushing.
          if (surface.is_beyond_end(offset)) return;
          const Vec3 outward = surface.kind == Surface::Kind::ball ? direction_of(offset, id) : surface.outward(offset);
          push(id, outward, surface.distance(offset), radius, margin);
        });
  }

  std::vector<Particle>& particles_;
  std::span<const Bond> bonds_;
  BoxGeometry geometry_;
  Bounds walls_;
  double longest_step_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_;
  std::vector<Vec3> listed_at_;
  std::vector<Vec3> pushes_;
  std::vector<Vec3> steps_;
  std::vector<double> contacts_;
  double moves_since_restart_ = 0;
};

bool relax_overlaps(Separation separation, const SetUpMeans& means) {
  constexpr int moves_a_round = 500;
  constexpr double finest_margin = 1e-10;
  separation.find_pushes(0);
  const double first_depth = separation.deepest;
  double margin = std::clamp(first_depth / 64, finest_margin, 1e-4);
  for (double last_energy = never;;) {
    for (int move = 0; move < moves_a_round; ++move) {
      separation.find_pushes(margin);
      if (separation.deepest <= overlap_tolerance / 4) return true;
      const double decades = portable_log(first_depth / separation.deepest) / portable_log(first_depth / margin + 2);
      means.report("pushing the balls apart", std::clamp(decades, 0.0, 1.0));
      separation.move();
    }
    const bool gains = separation.energy < 0.9 * last_energy;
    last_energy = separation.energy;
    if (gains) continue;
    // The energy has stopped falling, so the balls have jammed. If the margin may be the cause, a smaller one is tried.
    if (separation.deepest > 100 * margin || margin <= finest_margin) return false;
    margin /= 8;
    last_energy = never;
  }
}

}  // namespace

bool push_apart(ParticleSystem& system, const SetUpMeans& means) {
  return relax_overlaps({system.particles, system.bonds, geometry_of(system), {{}, system.box.size}, never}, means);
}

bool push_apart_gently(std::vector<Particle>& particles, std::span<const Bond> bonds, const BoxGeometry& geometry,
                       const Bounds& walls) {
  return relax_overlaps({particles, bonds, geometry, walls, 0.125}, {});
}

}  // namespace carom
