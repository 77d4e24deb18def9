#include "particles/schedule/dilute/dilute_scheduler.hpp"

#include <algorithm>
#include <cmath>

#include "collide/pair.hpp"

namespace carom {
namespace {

constexpr Prediction no_event{never, look_again};

}  // namespace

bool DiluteScheduler::suits(const State& state) {
  const double largest = state.scales.largest_radius * state.epoch.reach;
  const auto has_room = [&](double period) { return period == 0 || period > 8 * largest; };
  // Paths are straight only in a frame that falls, and a sleeper does not.
  return !state.epoch.has_sleepers && !state.epoch.bands && !state.epoch.is_tilted &&
         !state.epoch.has_periodic_gravity() && state.epoch.origin == Vec3{} &&
         largest <= 3 * state.scales.mean_radius && std::ranges::all_of(state.epoch.period, has_room);
}

DiluteScheduler::DiluteScheduler(State& state, Workers& workers, std::size_t kernel)
    : StrictScheduler(state),
      workers_(workers),
      grid_(state, kernel),
      heap_(state.size()),
      scratch_(static_cast<std::size_t>(workers.count())) {}

void DiluteScheduler::begin_stretch(double start) {
  while (heap_.first_event().time < never) heap_.update(heap_.first_particle(), no_event);
  grid_.build(start);

  const PathCells& cells = grid_.cells();
  constexpr std::size_t blocks_per_task = 64;
  workers_.run((cells.blocks.size() + blocks_per_task - 1) / blocks_per_task, [&](std::size_t task, int worker) {
    Scratch& scratch = scratch_[worker];
    const std::size_t end = std::min(cells.blocks.size(), (task + 1) * blocks_per_task);
    for (std::size_t block = task * blocks_per_task; block < end; ++block) {
      for (const Index id : std::span(cells.blocks[block].id).first(cells.links[block].count)) {
        const Prediction next = first_event(id, start, PathGrid::Whom::slower, scratch.probe);
        if (next.time < never) scratch.predictions.emplace_back(id, next);
      }
    }
  });
  for (Scratch& scratch : scratch_) {
    for (const auto& [id, prediction] : scratch.predictions) heap_.update(id, prediction);
    scratch.predictions.clear();
  }
  add_work(state_.size());
}

void DiluteScheduler::predict(std::span<const Index> ids, double now) {
  const auto is_filed = [&](Index id) { return state_.flight(id).time < now || grid_.refile(id); };
  if (!std::ranges::all_of(ids, is_filed)) {
    begin_stretch(now);
    return;
  }
  for (const Index id : ids) heap_.update(id, first_event(id, now, PathGrid::Whom::all, scratch_.front().probe));
}

Prediction DiluteScheduler::first_event(Index id, double now, PathGrid::Whom whom, PathProbe& probe) const {
  if (is_absorbed(state_.flight(id))) return no_event;
  grid_.search(id, whom, probe);
  Prediction next{grid_.end(), look_again};
  for (const Index other : probe.found) {
    const RelativeMotion motion(state_.flight(id), state_.flight(other), state_.contact_factor(id, other),
                                state_.epoch);
    const double time = motion.contact_time(motion.nearest_shift(grid_.middle()));
    if (time < next.time || (time == next.time && rank_of(id, other) < rank_of(id, next.partner))) next = {time, other};
  }
  next = with_solo_events(id, now, next);
  return is_bookkeeping(next.partner) ? no_event : next;
}

StrictScheduler::First DiluteScheduler::first() const {
  if (heap_.first_event().time == never) return {0, {grid_.end(), reach_edge}};
  return {heap_.first_particle(), heap_.first_event()};
}

}  // namespace carom
