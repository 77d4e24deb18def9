#pragma once

namespace carom {

/// Finds a State's events and carries them out, within one epoch. A scheduler decides only the order of the work: the
/// rules in collide/ decide what happens, so all schedulers give the same bits. It keeps nothing that it could not work
/// out again from the State, which is why a checkpoint of one scheduler can be resumed by any other.
class Scheduler {
 public:
  Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  virtual ~Scheduler() = default;

  /// Does a bounded amount of work towards `until`, a time in the epoch, and updates the state's clock and tally.
  /// Throws RunError if the clock stalls.
  virtual void step(double until) = 0;

  /// Forgets all predictions, because the flights have been changed.
  virtual void reset() = 0;

  /// Whether the last step fell short because the scheduler needs its LanePool to run. Further steps do nothing until
  /// then.
  [[nodiscard]] virtual bool is_waiting() const { return false; }
};

}  // namespace carom
