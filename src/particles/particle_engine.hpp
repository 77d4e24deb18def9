#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "carom/particles/event.hpp"
#include "carom/particles/execution.hpp"
#include "carom/particles/observables.hpp"
#include "carom/particles/system.hpp"
#include "core/archive.hpp"
#include "core/defaults.hpp"
#include "particles/measure/pressure_gauge.hpp"
#include "particles/protocol/epoch_driver.hpp"

namespace carom {

/// One system of particles in motion, together with its running averages.
///
/// The public Simulation is a thin shell around this class, and documents the functions that both have. Carom's own
/// modules use the engine directly, since they need more than users do: checkpoints, the defaults of older releases,
/// and a view of the State that copies nothing.
class ParticleEngine {
 public:
  /// A copy in memory of all that the engine needs to go on.
  struct Snapshot {
    State state;
    PressureGauge gauge;
    std::optional<double> conserved_energy;
  };

  /// Starts at time zero. A stored ensemble's remaining members need its `defaults`. A small system that is given
  /// `lanes` runs in those, beside others; see is_waiting(). Throws InputError.
  ParticleEngine(ParticleSystem system, const Execution& execution, Defaults defaults = Defaults::current,
                 LanePool* lanes = nullptr);
  ParticleEngine(State&& state, const Execution& execution, LanePool* lanes = nullptr);
  ParticleEngine(const Snapshot& snapshot, const Execution& execution);
  /// Starts `system` at time zero, with the walls where those of `earlier` are, and moving as they do.
  static ParticleEngine between_walls_of(const ParticleEngine& earlier, ParticleSystem system,
                                         const Execution& execution);

  [[nodiscard]] Snapshot snapshot() const { return {state(), gauge_, conserved_energy_}; }
  /// Writes or reads the same as a snapshot holds, without a copy in memory. Loading throws Archive::Damaged.
  void save(Archive& archive) const;
  static ParticleEngine load(Archive& archive, const Execution& execution, LanePool* lanes = nullptr);

  bool advance_to(double time, const std::function<bool()>& proceed = {});
  /// Says that the present conditions are to last until `time`, however often the run pauses on the way. A wall that
  /// would crush the balls by then is found out sooner.
  void plan_until(double time) { planned_end_ = time; }
  /// Whether advance_to() has returned early, because it can get no further until the lanes have run.
  [[nodiscard]] bool is_waiting() const { return driver_->is_waiting(); }

  [[nodiscard]] const State& state() const { return driver_->state(); }
  [[nodiscard]] Workers& workers() const { return driver_->workers(); }
  [[nodiscard]] double time() const { return state().time; }
  [[nodiscard]] const Box& box() const { return state().box; }
  [[nodiscard]] Bounds bounds() const { return bounds_now(state()); }
  [[nodiscard]] const Conditions& conditions() const { return state().conditions; }
  [[nodiscard]] std::span<const Obstacle> obstacles() const;
  [[nodiscard]] std::span<const Bond> bonds() const { return state().bonds; }
  [[nodiscard]] std::size_t size() const { return state().present(); }
  [[nodiscard]] int threads() const { return workers().count(); }
  [[nodiscard]] double packing_fraction() const { return packing_fraction_of(state(), workers()); }
  [[nodiscard]] double collapse_time() const { return state().epoch.collapse_time; }
  [[nodiscard]] double elastic_speed() const { return state().epoch.elastic_speed; }
  [[nodiscard]] std::int64_t collisions() const { return state().tally.collisions; }
  [[nodiscard]] bool is_growing() const { return state().growth.has_value(); }

  /// The id in the State of the particle in this row of particles(). Until its epoch ends, the State still holds a
  /// particle that has been absorbed.
  [[nodiscard]] std::size_t id_in_row(std::size_t row) const { return carom::id_in_row(state(), row); }
  /// The ids that users see, by row.
  [[nodiscard]] std::vector<std::int32_t> labels() const;

  /// Calls `visit(row, particle)` for `count` particles from the row `first` on, in parallel.
  template <class Visit>
  void for_particles(std::size_t first, std::size_t count, const Visit& visit) const {
    const State& now = state();
    workers().for_blocks(count, [&](std::size_t begin, std::size_t end, int /*worker*/) {
      if (begin == end) return;
      std::size_t row = first + begin;
      for_ids(now, id_in_row(row), id_in_row(first + end - 1) + 1, [&](std::size_t id) {
        if (!is_absorbed(now.flight(id))) visit(row++, particle_now(now, id));
      });
    });
  }
  [[nodiscard]] std::vector<Particle> particles() const;
  void read(std::size_t first, std::span<Particle> into) const;

  [[nodiscard]] bool has_spin() const { return state().epoch.has_spin(); }
  [[nodiscard]] std::vector<Vec3> angular_velocities() const;
  [[nodiscard]] std::span<const double> inertia() const { return state().epoch.inertia; }
  [[nodiscard]] std::vector<bool> asleep() const;

  [[nodiscard]] Sums sums() const { return sum_particles(state(), workers()); }
  [[nodiscard]] Observables observables() const { return observables(sums()); }
  /// This spares a pass over the particles where their sums are at hand.
  [[nodiscard]] Observables observables(const Sums& sums) const;
  [[nodiscard]] Averages averages() const;
  [[nodiscard]] std::uint64_t state_hash() const { return hash_particles(state(), workers()); }

  void restart_averages() { restart_gauge(false); }
  void restart_averages_after_transient() { restart_gauge(true); }
  void set_gravity(const Vec3& gravity);
  void set_velocities(std::span<const Vec3> velocities);
  void set_angular_velocities(std::span<const Vec3> angular_velocities);
  void set_conditions(const Conditions& conditions);
  /// Drag and gravity exclude each other, so a change from one to the other must be made at once.
  void set_gravity_and_conditions(const Vec3& gravity, const Conditions& conditions);
  void grow(const Growth& growth);
  /// With EventScope::turnover, the listener hears only of the particles that are absorbed or inserted.
  void on_events(EpochDriver::Listener listener, EventScope scope = EventScope::all) {
    driver_->on_events(std::move(listener), scope);
  }
  void tally_fluxes(Fluxes fluxes) { driver_->tally_fluxes(fluxes); }

 private:
  [[nodiscard]] std::optional<double> energy_to_conserve() const;
  void change(const std::function<void(State&)>& edit);
  void turn_epoch_if_due();
  void check_changing_number(const Conditions& conditions, bool radii_grow) const;
  void restart_gauge(bool finds_transient);
  void transfer_averages(Archive& archive);

  /// It lives on the heap because its scheduler refers to its state, and an engine can be moved.
  std::unique_ptr<EpochDriver> driver_;
  PressureGauge gauge_;
  /// The total energy that the drift is measured from. It is empty while the conditions do not conserve energy.
  std::optional<double> conserved_energy_;
  double planned_end_ = 0;
  /// These are kept until something changes, since a summary and its analyses ask for them several times.
  mutable std::optional<Averages> averages_;
};

}  // namespace carom
