#pragma once

#include <cstdint>

#include "collide/flight.hpp"

namespace carom {

/// Whether a flight begins on a wall or a flat obstacle that lies at right angles to gravity. Nothing keeps a ball
/// there from sliding or rolling, so even the softest push must move it.
bool lies_on_level_floor(const Flight& flight, std::int32_t species, const EpochParameters& epoch);

}  // namespace carom
