#pragma once

#include <cstdint>

#include "support/random_cases.hpp"

namespace carom::test {

/// A random_case() with some of: spin, moments of inertia, friction, viscoelastic restitution, the Delta model,
/// materials for pairs, walls and obstacles, drag, and Langevin's thermostat.
RandomCase random_grains(std::uint64_t seed, int particles, double events_each);

/// A shallow bed of about so many `particles` with random materials, which falls, goes to sleep, and is hit by balls
/// from above. It may have obstacles, periodic sides, and a side wall that vibrates.
RandomCase random_bed(std::uint64_t seed, int particles);

}  // namespace carom::test
