#include "particles/protocol/epoch_driver.hpp"

#include <algorithm>

#include "carom/core/error.hpp"
#include "collide/drag_clock.hpp"
#include "particles/measure/event_log.hpp"
#include "particles/schedule/lanes/lane_scheduler.hpp"
#include "particles/schedule/large_scheduler.hpp"
#include "particles/schedule/reference/reference_scheduler.hpp"
#include "particles/schedule/small/all_pairs_scheduler.hpp"

namespace carom {
namespace {

/// Neighbour lists beat testing all pairs from about 50 particles in a dense fluid, and from more in a thinner one.
std::size_t fewest_for_lists(const State& state) {
  // Few pairs in bands would go to the reference scheduler, which is slower, above all for a molecule.
  if (state.epoch.bands) return state.bonds.empty() ? 24 : 4;
  return static_cast<std::size_t>(std::min(40 + 160 * state.scales.free_path_in_spacings(), 96.0));
}

}  // namespace

EpochDriver::EpochDriver(State state, Engine engine, std::unique_ptr<Workers> workers, const Tuning& tuning)
    : state_(std::move(state)), workers_(std::move(workers)), engine_(engine), tuning_(tuning) {
  state_.logs_events = false;
  make_scheduler();
}

void EpochDriver::make_scheduler() {
  is_general_ = state_.epoch.needs_general_scheduler();
  const bool is_large = engine_ == Engine::tiled && state_.size() > 0 &&
                        state_.size() >= tuning_.fewest_particles.value_or(fewest_for_lists(state_));
  // That scheduler adapts by itself, and should keep the free path that it has measured.
  if (is_large && dynamic_cast<LargeScheduler*>(scheduler_.get()) != nullptr) {
    scheduler_->reset();
    return;
  }
  scheduler_.reset();  // Its memory is freed before the next takes its own.
  if (is_large) {
    scheduler_ = std::make_unique<LargeScheduler>(state_, *workers_, tuning_, diagnostics_);
  } else if (engine_ == Engine::reference || is_general_ || state_.size() == 0) {
    scheduler_ = std::make_unique<ReferenceScheduler>(state_);
  } else if (tuning_.lanes != nullptr && state_.size() <= most_balls_in_lanes) {
    scheduler_ = std::make_unique<LaneScheduler>(state_, *tuning_.lanes);
  } else {
    scheduler_ = std::make_unique<AllPairsScheduler>(state_, tuning_.kernel);
  }
}

bool EpochDriver::step(double time) {
  if (time <= state_.time) return true;
  if (turn_is_due()) {
    turn();
    return false;
  }
  // The target on the epoch's clock. It is worked out anew after the step, because the scheduler may cut the epoch
  // short, and it is exact where `time` is the epoch's end.
  const auto wanted = [&] {
    if (time >= state_.epoch_end) return state_.epoch.horizon;
    return std::min(clock_time(time - state_.epoch_start, state_.epoch.drag), state_.epoch.horizon);
  };
  if (state_.size() == 0) state_.now = wanted();
  if (state_.now < wanted()) scheduler_->step(wanted());
  collect_absorptions(state_);
  if (state_.epoch.is_tilted) state_.box.tilt = least_tilt_at(state_.now, state_.epoch);
  if (state_.now >= wanted()) {
    state_.time = std::min(time, state_.epoch_end);
  } else {
    const double short_of_it = std::nextafter(std::min(time, state_.epoch_end), 0.0);
    state_.time = std::max(std::min(state_.time_at(state_.now), short_of_it), state_.time);
  }
  if (!listener_) state_.records.clear();
  if (!state_.records.empty()) listener_(take_events(state_));
  return state_.time == time;
}

void EpochDriver::between_epochs(const std::function<void()>& act) {
  const std::vector<BallMotion> before = state_.logs_events ? motions_now(state_) : std::vector<BallMotion>();
  const bool has_absorbed = !state_.turnover.gone.empty();
  const std::int64_t inserted = state_.turnover.inserted;
  act();
  if (has_absorbed || state_.turnover.inserted != inserted || state_.epoch.needs_general_scheduler() != is_general_) {
    make_scheduler();
  } else {
    scheduler_->reset();
  }
  if (!state_.logs_events) return;
  if (const std::vector<Event> events = imposed_events(state_, before); !events.empty()) listener_(events);
}

void EpochDriver::turn() {
  EpochTurn turn;
  between_epochs([&] { turn = turn_epoch(state_, *workers_); });
  if (listener_ && !turn.arrivals.empty()) {
    std::vector<Event> events;
    for (const auto& [id, source] : turn.arrivals)
      events.emplace_back(event_at_epoch_start(state_, id, Event::Kind::inserted)).partner = source;
    listener_(events);
  }
  if (turn.fault) throw RunError(*turn.fault);
}

void EpochDriver::change(const std::function<void(State&)>& edit) {
  between_epochs([&] {
    end_epoch(state_, *workers_);
    edit(state_);
    state_.guard = {};
    state_.pistons = {};
    state_.swaps.counts_anew = true;
    state_.open_bounds.reset();
    state_.sleep.disturb(state_.epoch_start);
    begin_epoch(state_, *workers_);
    lift_resting_balls(state_);
  });
}

void EpochDriver::on_events(Listener listener, EventScope scope) {
  listener_ = std::move(listener);
  state_.logs_events = listener_ && scope == EventScope::all;
}

}  // namespace carom
