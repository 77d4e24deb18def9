#pragma once

#include <cstdint>

#include "support/random_cases.hpp"

namespace carom::test {

/// A random_case(), random_grains() or random_flow(), with some of: wells, shoulders and tables of steps, for all pairs
/// or by species; bonds; and swaps. Many starts have pairs that lie exactly on a step or at the end of a bond.
RandomCase random_sticky(std::uint64_t seed, int particles, double events_each);

/// How far any pair is beyond the steps that it is stored to lie between, its core or the ends of its bond, as a share
/// of that distance. It also counts overlaps with walls and obstacles, and is 1 if the pairs' energy is not their sum.
double furthest_out_of_band(const State& state);

}  // namespace carom::test
