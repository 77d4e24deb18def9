#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "carom/particles/system.hpp"
#include "particles/schedule/tuning.hpp"
#include "particles/state/state.hpp"

namespace carom::test {

struct RandomCase {
  ParticleSystem system;
  double t_end = 0;
  /// From the start, if it has a rate.
  Growth growth;
  std::string description;
  const PairRule* pair_rule = &smooth_rule;
  bool flows = false;
  bool sticks = false;

  [[nodiscard]] State start() const;
};

/// A system of about `particles`, drawn from: both dimensions, any boundaries, gravity, thin and nearly empty boxes,
/// unequal sizes and masses, fast outliers, and lattices whose whole-number velocities force ties.
/// Odd seeds add some of: restitution, obstacles, thermal and vibrating walls, thermostats, growth, size distributions
/// and non-additive contacts. It runs for about `events_each` events a particle.
RandomCase random_case(std::uint64_t seed, int particles, double events_each);

/// Odd tiles, windows, shells and logs.
Tuning random_tuning(std::uint64_t seed, std::size_t particles);

/// All that must have the same bits however a state was reached.
struct Outcome {
  explicit Outcome(const State& state);

  std::uint64_t state_hash;
  std::int64_t collisions;
  std::int64_t wall_collisions;
  std::int64_t guarded_collisions;
  std::int64_t kicks;
  std::int64_t absorbed;
  std::int64_t inserted;
  std::int64_t step_events;
  std::int64_t swaps;
  std::vector<double> impulses;
  bool operator==(const Outcome&) const = default;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// The deepest overlap of any two particles, or of one with a wall, as a share of the contact distance. Of `system`,
/// only the surroundings and the contacts count; a vibrating wall counts at its farthest.
double deepest_overlap(const std::vector<Particle>& particles, const ParticleSystem& system);

inline double deepest_overlap(const std::vector<Particle>& particles, const Box& box) {
  return deepest_overlap(particles, ParticleSystem{.box = box});
}

}  // namespace carom::test
