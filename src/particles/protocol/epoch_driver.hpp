#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "carom/particles/event.hpp"
#include "carom/particles/execution.hpp"
#include "core/workers.hpp"
#include "particles/protocol/epochs.hpp"
#include "particles/schedule/scheduler.hpp"
#include "particles/schedule/tuning.hpp"
#include "particles/state/state.hpp"

namespace carom {

enum class EventScope : std::uint8_t { turnover, all };

/// Moves a State forward in time. It lets a Scheduler carry out the events within each epoch, and between two epochs it
/// does what affects all particles at once. The schedulers therefore never meet a change of conditions, and the lengths
/// of the epochs, which the bits depend on, are the same for all of them.
class EpochDriver {
 public:
  using Listener = std::function<void(std::span<const Event>)>;

  EpochDriver(State state, Engine engine, std::unique_ptr<Workers> workers, const Tuning& tuning = {});
  EpochDriver(const EpochDriver&) = delete;
  EpochDriver& operator=(const EpochDriver&) = delete;
  ~EpochDriver() = default;

  /// Does a bounded amount of work towards `time`. Returns true once it is there.
  bool step(double time);

  /// Whether step() can get no further until the Tuning's `lanes` have run.
  [[nodiscard]] bool is_waiting() const { return scheduler_->is_waiting(); }

  /// This must not be used with lanes.
  void advance_to(double time) {
    while (!step(time)) {
    }
  }

  /// step() turns from one epoch to the next by itself, but only when it must go further. turn() throws RunError if
  /// the EpochTurn has a fault.
  [[nodiscard]] bool turn_is_due() const { return state_.now >= state_.epoch.horizon; }
  void turn();

  void on_events(Listener listener, EventScope scope = EventScope::all);
  void plan_until(double time) { state_.planned_end = time; }
  void tally_fluxes(Fluxes fluxes) {
    state_.epoch.fluxes = std::max(fluxes, state_.epoch.shear_rate != 0 ? Fluxes::momentum : Fluxes::none);
  }

  /// Begins an epoch now, after `edit` has changed the box or the flights, which then all start at zero.
  void change(const std::function<void(State&)>& edit);

  [[nodiscard]] double time() const { return state_.time; }

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] Workers& workers() const { return *workers_; }
  [[nodiscard]] const Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  void make_scheduler();
  void between_epochs(const std::function<void()>& act);

  State state_;
  std::unique_ptr<Workers> workers_;
  Engine engine_;
  Tuning tuning_;
  Diagnostics diagnostics_;
  /// Whether the scheduler was chosen for an epoch that needs_general_scheduler().
  bool is_general_ = false;
  std::unique_ptr<Scheduler> scheduler_;
  Listener listener_;
};

}  // namespace carom
