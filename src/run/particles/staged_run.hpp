#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "particles/particle_engine.hpp"
#include "run/particles/run_observer.hpp"
#include "scenario/particles/stage_reader.hpp"

namespace carom {

/// Takes an engine through the stages of a scenario. It imposes each stage's changes, restarts the averages where
/// measuring begins, and decides when a stage is over.
///
/// It writes and measures nothing itself: all that is left to observers. So `carom run`, the members of an ensemble,
/// Python's Simulation and `carom live` share this one loop, and get the same bits from the same scenario.
class StagedRun {
 public:
  /// Whether the last stage ends as the scenario says, or goes on for as long as a front end likes.
  enum class LastStage : std::uint8_t { ends, is_endless };

  /// Why advance_to() has returned.
  enum class Halt : std::uint8_t {
    /// It has reached its time or the run's end, or `proceed` has said so.
    as_asked,
    /// An observer has stopped the run.
    stopped,
    /// The engine can get no further until its lanes have run.
    waits
  };

  /// How far the run has got. Together with the engine, this is all that a checkpoint must keep of it.
  struct Position {
    /// The index of the stage, or the number of stages once the run has ended.
    std::uint64_t stage = 0;
    double stage_start = 0;
  };

  /// Starts before the first stage.
  StagedRun(std::vector<Stage> stages, ParticleEngine engine, LastStage last_stage);
  /// Resumes inside a stage. The engine must already have that stage's conditions, as one from a checkpoint does.
  StagedRun(std::vector<Stage> stages, ParticleEngine engine, const Position& position);

  /// Runs until `time`, the end of the last stage, or a stop that an observer has asked for. A stage is entered only
  /// when the clock is to move into it. `proceed`, if given, is called after each step, and can make this return at
  /// once. Throws RunError.
  Halt advance_to(double time, std::span<RunObserver* const> observers, const std::function<bool()>& proceed = {});

  /// Enters the stage that is next, unless that has been done. Throws RunError if earlier stages have made its changes
  /// impossible.
  void enter_stage();

  /// Goes on with an engine whose clock is at zero. The clock of the run is not set back.
  void replace_engine(ParticleEngine engine);

  /// Gives the observers their on_step() during long work in a pause. Returns false once one has asked for a stop.
  bool may_go_on();

  [[nodiscard]] ParticleEngine& engine() { return engine_; }
  [[nodiscard]] const ParticleEngine& engine() const { return engine_; }
  [[nodiscard]] double time() const { return time_; }
  /// The time of the run at which the engine's clock was zero.
  [[nodiscard]] double engine_origin() const { return engine_origin_; }

  [[nodiscard]] const Position& position() const { return position_; }
  [[nodiscard]] std::size_t stage_count() const { return stages_.size(); }
  [[nodiscard]] bool has_ended() const { return position_.stage == stages_.size(); }
  /// When the run will end. That is only a guess while a stage that ends by `until` is under way or still to come.
  [[nodiscard]] double expected_end() const;

  /// The rest describes the stage that is under way.
  [[nodiscard]] const Stage& stage() const { return stages_[position_.stage]; }
  [[nodiscard]] bool is_in_last_stage() const { return position_.stage + 1 == stages_.size(); }
  [[nodiscard]] bool has_reached(double stage_time) const { return time_ >= position_.stage_start + stage_time; }
  [[nodiscard]] bool is_measuring() const { return is_measuring_; }
  [[nodiscard]] bool is_stopping() const { return is_stopping_; }
  /// Whether the stage was begun before the checkpoint from which the run has resumed.
  [[nodiscard]] bool is_resumed() const { return is_resumed_; }

  /// Frames and samples within rounding of the stage's end are moved onto it, which a longer stage would not do. This
  /// is the last time, counted from the stage's start, up to which the two agree.
  [[nodiscard]] double last_shared_time() const { return stage().duration * (1 - 4e-14); }
  /// From then on no checkpoint may be made, because a longer run could not use it. So a stop waits for the next stage.
  [[nodiscard]] bool stage_is_ending() const { return stage_is_over() || has_reached(last_shared_time()); }

 private:
  [[nodiscard]] bool is_endless() const { return last_stage_ == LastStage::is_endless && is_in_last_stage(); }
  [[nodiscard]] bool stage_is_over() const;
  [[nodiscard]] double next_pause() const;
  void serve_observers();
  void impose_changes();
  RunObserver::Request ask_observers();

  /// Returns false if `proceed` has.
  bool move_to(double time, const std::function<bool()>& proceed);
  /// These two return false if an observer has been interrupted.
  bool pause();
  bool end_stage();

  std::vector<Stage> stages_;
  ParticleEngine engine_;
  LastStage last_stage_ = LastStage::ends;
  /// They are set only during advance_to().
  std::span<RunObserver* const> observers_;

  Position position_;
  double time_ = 0;
  double engine_origin_ = 0;
  bool is_entered_ = false;
  bool is_resumed_ = false;
  bool is_measuring_ = false;
  bool is_stopping_ = false;
};

}  // namespace carom
