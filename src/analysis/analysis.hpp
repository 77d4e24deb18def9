#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "analysis/analysis_result.hpp"
#include "analysis/sample_times.hpp"
#include "analysis/sums_by_time.hpp"
#include "carom/particles/event.hpp"
#include "carom/particles/system.hpp"
#include "core/archive.hpp"
#include "core/workers.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// The system at one instant, as an analysis is shown it.
struct Snapshot {
  /// The time since measuring began in the analysis' stage.
  double time;
  /// The time on the run's own clock, as its frames give it.
  double clock;
  /// The box with its present tilt, and where its walls are now. A stored trajectory's box may change.
  const BoxGeometry& geometry;
  Bounds bounds;
  /// The engine's own state, with the tally. The order of its flights depends on the scheduler, so read particles by
  /// their id. It is null for a stored frame.
  const State* state;
  /// Returns the particles that are present, which may be none, in the order of their ids and wrapped into the box. The
  /// first call makes a copy, which all analyses then share.
  std::function<std::span<const Particle>()> particles;
  Workers& workers;
  /// A sample that takes long calls this now and then, and gives up if it returns false.
  std::function<bool()> proceed;
  double shear_rate = 0;
  /// Stored frames may be of several stages, in which other obstacles are active.
  std::size_t stage = 0;
  /// How far along x the shear flow has carried the particle in a row of `particles`. It may be empty without shear.
  std::function<double(std::size_t)> carried{};
  /// Nothing can absorb a system that has bonds, so their ids are rows of `particles`.
  std::span<const Bond> bonds{};

  /// The velocity of the shear flow where a particle is, along x.
  [[nodiscard]] double flow_at(const Particle& particle) const {
    return shear_rate * (particle.position[1] - geometry.size[1] / 2);
  }
  [[nodiscard]] Vec3 velocity_about_flow(const Particle& particle) const {
    return {particle.velocity[0] - flow_at(particle), particle.velocity[1], particle.velocity[2]};
  }
};

/// What every analysis is told when it is made, beside its own options.
struct AnalysisSubject {
  Box box;
  /// The number at the start of the run, which may be zero.
  std::size_t particles;
  std::size_t species;
  SampleTimes times;
  /// These two may give a result its shape, but must not affect what is gathered, since a finished run can be extended.
  /// They are only guesses if a growth ends the stage.
  double measured_time;
  double samples;
  /// Whether result() may be asked to leave out a transient, so that sums must be kept apart by time.
  bool awaits_transient;
  /// Whether the particles are, at time zero, where Carom has just placed them. That is no state of equilibrium,
  /// however short the transient turns out to be, so averages leave that one sample out.
  bool skips_start = false;
  /// It is set if sinks or sources act, in this stage or an earlier one, and is a generous guess at the largest number.
  /// Like the measured time, it must not affect what is gathered.
  std::optional<std::size_t> most_particles{};
  /// The walls that have left their places for good, in this stage or an earlier one.
  std::array<bool, 6> travelled{};

  [[nodiscard]] std::size_t largest_number() const { return most_particles.value_or(particles); }

  void note_travelling_walls(const Conditions& conditions);
  [[nodiscard]] bool walls_have_travelled() const { return travelled != std::array<bool, 6>{}; }
  /// The box with the walls that have travelled where they are now, and all others at rest.
  [[nodiscard]] Bounds room_in(const Snapshot& snapshot) const;

  /// The most copies of its sums that an analysis may hold at once.
  [[nodiscard]] double copies_of_sums() const { return awaits_transient ? SumsByTime::most_pieces : 1; }
};

/// What an analysis needs beyond positions. Stored frames may lack it, and the engine supplies some of it only on
/// demand.
struct AnalysisNeeds {
  bool velocities = false;
  /// A box that keeps its size.
  bool fixed_box = false;
  /// Snapshots of the same particles, with their periodic images, at exactly the times that it asks for.
  bool paths = false;
  /// The tally of the energy's flux, or calls of Analysis::on_events(). Only a running engine has these.
  bool fluxes = false;
  bool events = false;
};

/// One analysis at work during one stage of a run. It asks for snapshots at times of its own choosing, and keeps sums
/// from which it can give a result at any moment. docs/analyses.md defines the built-in ones.
///
/// The result must have the same bits with any number of threads, with every scheduler, and after a resume.
/// analysis_kind.hpp says what else the class must declare.
class Analysis {
 public:
  Analysis() = default;
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  virtual ~Analysis() = default;

  /// When the next snapshot is wanted, counted from where measuring began.
  [[nodiscard]] virtual double next_time() const = 0;

  /// Returns false if `snapshot.proceed` has interrupted the sample. The same snapshot is then given again later,
  /// perhaps after a resume.
  virtual bool sample(const Snapshot& snapshot) = 0;

  /// Called with the events of its stage in time order, if it needs them.
  virtual void on_events(std::span<const Event> /*events*/) {}

  /// Whether there would be no result without one more snapshot, at the end of the stage.
  [[nodiscard]] virtual bool needs_last_sample(double transient) const = 0;

  /// Leaves out what was sampled before the end of the `transient`.
  [[nodiscard]] virtual AnalysisResult result(double transient) const = 0;

  /// Saves or loads what has been gathered. That must not depend on when the run is to end, since a finished run can
  /// be extended. `version` is the one that was stored.
  virtual void transfer(Archive& archive, std::uint32_t version) = 0;

  /// An analysis that comes to store more declares a higher version under the same name.
  static constexpr std::uint32_t archive_version = 2;
};

}  // namespace carom
