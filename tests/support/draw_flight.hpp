#pragma once

#include "collide/flight.hpp"
#include "core/random.hpp"

namespace carom::test {

/// Somewhere in a cube of side 9. A third of them start at the same time.
inline Flight draw_flight(RandomStream& random, int dimensions) {
  Flight flight{{}, {}, random.below(3) == 0 ? 0.5 : random.uniform(), 0.3 + random.uniform()};
  for (int axis = 0; axis < dimensions; ++axis) {
    flight.position[axis] = 9 * random.uniform();
    flight.velocity[axis] = 4 * random.uniform() - 2;
  }
  return flight;
}

}  // namespace carom::test
