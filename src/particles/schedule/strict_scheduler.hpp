#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>

#include "particles/schedule/scheduler.hpp"
#include "particles/state/event.hpp"
#include "particles/state/solo_events.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Carries out events in strict time order on one thread, and reports a stalled clock. Each particle has one
/// prediction, which is checked when its turn comes. How predictions are made and sorted is left to a derived class.
class StrictScheduler : public Scheduler {
 public:
  void step(double until) final;
  void reset() final { has_begun_ = false; }

  /// Throws the RunError for a clock that has stalled at `time`, which is that of the state's latest event.
  [[noreturn]] void report_stall(double time);

 protected:
  /// The particle whose prediction comes first, by time and then by rank.
  struct First {
    Index id;
    Prediction event;
  };

  explicit StrictScheduler(State& state) : state_(state) {}

  /// Predicts for all particles, from the state's present time.
  virtual void begin() = 0;
  /// Predicts again for one or two particles, whose flights may have changed.
  virtual void predict(std::span<const Index> ids, double now) = 0;
  /// Called for a prediction of `reach_edge`, before the particle predicts again.
  virtual void cross_edge(Index /*id*/, double /*now*/) {}
  [[nodiscard]] virtual First first() const = 0;

  /// The earlier of `next`, which is a contact with another ball or book-keeping, and the ball's first event alone.
  [[nodiscard]] Prediction with_solo_events(Index id, double now, const Prediction& next) const {
    const EpochParameters& epoch = state_.epoch;
    if (!has_solo_events_inside(epoch) && std::ranges::none_of(epoch.walled, std::identity())) return next;
    // Contacts with other balls rank before every event of one ball.
    const Prediction solo = first_solo_event(state_.flight(id), id, state_.species[id], now, next.time, epoch);
    return solo.time < next.time ? solo : next;
  }

  /// Makes the present step end sooner, as if it had handled so many more predictions.
  void add_work(std::size_t predictions) { work_ += predictions; }

  State& state_;

 private:
  /// Returns false for book-keeping and for a prediction that no longer holds.
  bool handle(const First& next);
  /// The same for a pair in an epoch that has bands, except that a prediction which no longer holds is not renewed.
  bool meet_in_band(Index id, Index partner, double time);

  /// They reach the tally by the end of each step.
  PairTerms terms_;
  bool has_begun_ = false;
  std::size_t work_ = 0;
};

/// Counts an event that has been carried out in strict order, and lowers `until` if that event ends the epoch. Returns
/// false if the clock has stalled.
inline bool count_in_order(State& state, double time, double& until) {
  state.stall_watch.count(time, 1);
  if (state.stall_watch.stalls_after(0)) return false;
  if (is_epoch_exhausted(state)) {
    cut_epoch_short(state, time);
    until = std::min(until, state.epoch.horizon);
  }
  return true;
}

}  // namespace carom
