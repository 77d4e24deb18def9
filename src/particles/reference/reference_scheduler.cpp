#include "particles/reference/reference_scheduler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "carom/core/error.hpp"
#include "collide/pair.hpp"
#include "collide/wall.hpp"

namespace carom {

void ReferenceScheduler::step(double until) {
  if (!cells_) {
    cells_.emplace(state_);
    for (Index id = 0; id < state_.size(); ++id) predict(id, state_.now);
  }

  constexpr int entries_per_step = 1 << 15;
  double latest = state_.now;
  for (int handled = 0; heap_.first_time() < until; ++handled) {
    const double time = heap_.first_time();
    if (handled >= entries_per_step && time > latest) {  // Pause between instants only.
      state_.now = time;
      return;
    }
    latest = time;
    if (!handle_first()) continue;
    state_.stall_watch.count(time, 1);
    if (state_.stall_watch.stalls_after(0)) report_stall(time);
  }
  state_.now = until;
}

void ReferenceScheduler::predict(Index id, double now) {
  const Flight& flight = state_.flights[id];
  Prediction first{cells_->predict_crossing(id, flight, now), reach_edge};
  const auto offer = [&](double time, Partner partner) {
    if (time < first.time || (time == first.time && rank_of(id, partner) < rank_of(id, first.partner))) {
      first = {time, partner};
    }
  };
  const WallHit hit = first_wall_hit(flight, state_.space);
  offer(hit.time, wall_code(hit.wall));
  cells_->for_neighbours(id, [&](Index other, const Vec3& shift) {
    offer(RelativeMotion(flight, state_.flights[other], state_.space).contact_time(shift), other);
  });
  partners_[id] = first.partner;
  heap_.update(id, first);
}

bool ReferenceScheduler::handle_first() {
  const Index id = heap_.first_particle();
  const double time = heap_.first_time();
  const Partner partner = partners_[id];
  const Space& space = state_.space;
  Flight& flight = state_.flights[id];

  bool physical = false;
  if (partner == reach_edge) {
    cells_->cross(id);
  } else if (!is_particle(partner)) {
    const int wall = wall_of(partner);
    state_.tally.add_wall_hit(wall, bounce(flight, state_.masses[id], wall, time, space), 1);
    physical = true;
  } else if (Flight& other = state_.flights[partner];
             const auto shift = shift_of_hit(flight, other, time, id < partner, space)) {
    state_.tally.add(collide(flight, state_.masses[id], other, state_.masses[partner], time, *shift, space),
                     space.dimensions, 1);
    predict(partner, time);
    physical = true;
  }
  predict(id, time);
  return physical;
}

void ReferenceScheduler::report_stall(double time) {
  // The next few thousand events show who takes part.
  constexpr int watched_events = 4096;
  const StallWatch& watch = state_.stall_watch;
  std::set<Index> involved;
  double latest = time;
  for (int seen = 0; seen < watched_events && heap_.first_time() < time + watch.tick();) {
    const Index id = heap_.first_particle();
    const Partner partner = partners_[id];
    latest = heap_.first_time();
    if (!handle_first()) continue;
    ++seen;
    involved.insert(id);
    if (is_particle(partner)) involved.insert(partner);
  }
  state_.now = latest;

  constexpr std::size_t most_named = 20;
  std::vector<Index> named(involved.begin(), involved.end());
  named.resize(std::min(named.size(), most_named));
  const std::size_t unnamed = involved.size() - named.size();
  throw RunError(fmt::format(
      "the clock has stalled at t = {:.6g}, with over {} collisions in {:.3g} units of time. The particles involved, "
      "counted from 0, are {}{}. They have no room to move, as in a closed ring or a row from wall to wall; use "
      "smaller radii or a larger box",
      state_.epoch_start + time, watch.limit(), watch.tick(), fmt::join(named, ", "),
      unnamed > 0 ? fmt::format(" and {} more", unnamed) : ""));
}

}  // namespace carom
