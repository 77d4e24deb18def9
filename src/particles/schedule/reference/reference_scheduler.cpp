#include "particles/schedule/reference/reference_scheduler.hpp"

#include "collide/pair.hpp"
#include "collide/step.hpp"
#include "particles/state/solo_events.hpp"

namespace carom {

void ReferenceScheduler::begin() {
  cells_.emplace(state_);
  for (Index id = 0; id < state_.size(); ++id) predict_one(id, state_.now);
}

void ReferenceScheduler::predict(std::span<const Index> ids, double now) {
  for (const Index id : ids) predict_one(id, now);
}

void ReferenceScheduler::predict_one(Index id, double now) {
  const Flight& flight = state_.flight(id);
  if (is_absorbed(flight)) {
    heap_.update(id, {never, look_again});
    return;
  }
  Prediction first{cells_->predict_crossing(id, flight, now), reach_edge};
  const auto offer = [&](double time, Partner partner) {
    if (time < first.time || (time == first.time && rank_of(id, partner) < rank_of(id, first.partner))) {
      first = {time, partner};
    }
  };
  const EpochParameters& epoch = state_.epoch;
  cells_->for_neighbours(id, now, [&](Index other, const Vec3& shift) {
    if (epoch.bands) {
      const BandId band = state_.band_of(id, other);
      const MotionInBand motion(flight, state_.flight(other), band, epoch);
      offer((*epoch.bands)[band].captures() ? motion.end_time_near(now) : motion.end_time(shift), other);
      return;
    }
    offer(RelativeMotion(flight, state_.flight(other), state_.contact_factor(id, other), epoch).contact_time(shift),
          other);
  });
  const Prediction solo = first_solo_event(flight, id, state_.species[id], now, first.time, epoch);
  offer(solo.time, solo.partner);
  heap_.update(id, first);
}

}  // namespace carom
