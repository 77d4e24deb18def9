#pragma once

#include <cstdint>

#include "support/random_cases.hpp"

namespace carom::test {

/// A random_case() or random_grains(), with some of: shear or a tilt, gravity along periodic axes, walls that slide,
/// travel or bear a pressure, containers, cylinders and meshes, obstacles with roles, sinks, and sources.
RandomCase random_flow(std::uint64_t seed, int particles, double events_each);

/// A case that comes close to a jam would keep the loop over all pairs busy for minutes. Throws RunError if it jams.
bool ends_in_good_time(const RandomCase& drawn, double events_each);

/// What deepest_overlap() gives for the particles that are present, between the walls and in the tilt of that moment.
/// It is 1 if one of them overlaps an obstacle that acts on it, or is on its wrong side.
double deepest_overlap_in_flow(const State& state, const ParticleSystem& start);

}  // namespace carom::test
