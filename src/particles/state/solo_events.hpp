#pragma once

#include "collide/flight.hpp"
#include "particles/state/event.hpp"
#include "particles/state/tally.hpp"

// The events of one particle: with walls, obstacles and the thermostat.
namespace carom {

/// Whether such events can happen away from the walls.
inline bool has_solo_events_inside(const EpochParameters& epoch) {
  return epoch.obstacles != nullptr || epoch.kick_rate > 0;
}

/// Returns the flight's first such event, given that it has none before `from`. One after `until` may be missed.
Prediction first_solo_event(const Flight& flight, Index id, std::int32_t species, double from, double until,
                            const EpochParameters& epoch);

/// Starts the particle's next flight, and counts the event with `sign`.
void apply_solo_event(const CollidingBall& ball, Index id, const Prediction& event, const EpochParameters& epoch,
                      Tally& tally, int sign);

/// The same for a caller that knows the `shift` of the obstacle's periodic image that is hit.
void apply_solo_event(const CollidingBall& ball, Index id, const Prediction& event, const Vec3& shift,
                      const EpochParameters& epoch, Tally& tally, int sign);

}  // namespace carom
