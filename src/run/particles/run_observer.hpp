#pragma once

#include <cstdint>
#include <span>

#include "carom/particles/event.hpp"
#include "collide/epoch_parameters.hpp"
#include "core/vector_math.hpp"

namespace carom {

class StagedRun;

/// Something that watches a StagedRun: it asks for pauses, and does its work in them. An observer must not change the
/// particles, and a pause does not either, so a run has the same bits whoever is watching.
///
/// Observers are called in the order of the run's list, except that end_stage() goes through it backwards.
class RunObserver {
 public:
  /// They are in order of urgency, and the most urgent of all observers' requests counts.
  enum class Request : std::uint8_t { go_on, pause, stop };

  RunObserver() = default;
  RunObserver(const RunObserver&) = delete;
  RunObserver& operator=(const RunObserver&) = delete;
  virtual ~RunObserver() = default;

  /// Called before a stage's changes are imposed. It is also called for the stage in which a run resumes.
  virtual void begin_stage(StagedRun& /*run*/) {}

  /// What this observer needs of the engine in the stage that is under way. Both cost time, so they are off otherwise.
  [[nodiscard]] virtual Fluxes wanted_fluxes(const StagedRun& /*run*/) const { return Fluxes::none; }
  [[nodiscard]] virtual bool wants_events(const StagedRun& /*run*/) const { return false; }

  /// Called with the next events in time order, if they are wanted.
  /// Whether it wants at least the events in which particles are absorbed or inserted.
  [[nodiscard]] virtual bool wants_turnover(const StagedRun& /*run*/) const { return false; }
  virtual void on_events(std::span<const Event> /*events*/, const StagedRun& /*run*/) {}

  /// When this observer next needs a pause, counted from the stage's start.
  [[nodiscard]] virtual double next_pause(const StagedRun& /*run*/) const { return never; }

  /// Called after each short step of the engine, and during long work in a pause. It must be quick.
  virtual Request on_step(const StagedRun& /*run*/) { return Request::go_on; }

  /// Called at every pause, whoever has asked for it. Work that takes long calls StagedRun::may_go_on() now and then,
  /// and returns false at once if that does. The later observers are then skipped, and the run stops.
  virtual bool on_pause(StagedRun& /*run*/) { return true; }

  /// Called after the stage's last pause. It may be interrupted in the same way, and the stage then ends after the
  /// resume.
  virtual bool end_stage(StagedRun& /*run*/) { return true; }

  /// Called when the run stops before its end.
  virtual void on_stop(const StagedRun& /*run*/) {}
};

}  // namespace carom
