#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "carom/core/export.hpp"
#include "carom/particles/event.hpp"
#include "carom/particles/execution.hpp"
#include "carom/particles/observables.hpp"
#include "carom/particles/system.hpp"

namespace carom {

/// An event-driven simulation of hard disks or spheres. It moves from collision to collision without a time step, and
/// can pause at any time to be read or changed.
///
/// The state at a given time depends only on the start and on the changes that the caller has imposed. It is the same
/// to the last bit whatever the Execution, wherever the simulation paused, and whether or not it was saved and
/// restored.
///
/// Use an object from one thread at a time. That holds for its const functions too.
class CAROM_API Simulation {
 public:
  /// A copy of a whole simulation at one instant, held in memory. save() makes one, and any number of simulations can
  /// go on from it.
  class Snapshot {
    friend class Simulation;
    struct Contents;
    std::shared_ptr<const Contents> contents_;
  };

  /// Starts at time zero. Throws InputError if, for example, particles overlap or lie outside the box.
  explicit Simulation(ParticleSystem system, const Execution& execution = {});

  /// Goes on from a snapshot, with the averages that had been gathered by then.
  explicit Simulation(const Snapshot& snapshot, const Execution& execution = {});

  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// Carries out every event before `time`, and returns true. Throws RunError if the clock stalls, or if growing
  /// particles jam.
  ///
  /// `proceed` is called repeatedly on the way, and may call the const functions. If it returns false, the simulation
  /// pauses at an earlier time and advance_to() returns false.
  bool advance_to(double time, const std::function<bool()>& proceed = {});

  [[nodiscard]] double time() const;
  /// The box, with the tilt that it has now.
  [[nodiscard]] const Box& box() const;
  /// Where the sides of the box are now, which differs from box() if a wall is displaced.
  [[nodiscard]] Bounds bounds() const;
  [[nodiscard]] const Conditions& conditions() const;
  [[nodiscard]] std::span<const Bond> bonds() const;
  /// The number of particles, which sinks and sources change.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] int threads() const;

  /// The share of the open volume within bounds() that the particles fill.
  [[nodiscard]] double packing_fraction() const;

  /// The collapse guard's time and its speed, as given in Collisions or as currently chosen. The one that is not in use
  /// is zero.
  [[nodiscard]] double collapse_time() const;
  [[nodiscard]] double elastic_speed() const;

  /// The number of pair collisions since the start. Unlike observables(), this needs no pass over the particles.
  [[nodiscard]] std::int64_t collisions() const;

  /// The particles at the current time, in the order of their ids.
  [[nodiscard]] std::vector<Particle> particles() const;

  /// The id of each of those. The particles that were given are numbered from 0, and each that a source makes gets the
  /// next number.
  [[nodiscard]] std::vector<std::int32_t> ids() const;

  /// Fills `into` with the particles from index `first` on, for reading a large system piece by piece.
  void read(std::size_t first, std::span<Particle> into) const;

  /// Each particle's spin, and whether it is asleep, in the order of particles().
  [[nodiscard]] std::vector<Vec3> angular_velocities() const;
  [[nodiscard]] std::vector<bool> asleep() const;

  [[nodiscard]] Observables observables() const;
  [[nodiscard]] Averages averages() const;

  /// A hash of every position, velocity, spin and image at the current time, for checking that two runs agree to the
  /// last bit.
  [[nodiscard]] std::uint64_t state_hash() const;

  /// Forgets the averages so far, and measures all that follows.
  void restart_averages();

  /// Also forgets the averages so far, but lets averages() detect a transient at the start and leave it out. A new
  /// simulation measures in this way.
  void restart_averages_after_transient();

  /// The setters take effect now, wake every sleeper, and restart the averages as restart_averages_after_transient()
  /// does. A setter that throws InputError has changed nothing.
  void set_gravity(const Vec3& gravity);
  void set_velocities(std::span<const Vec3> velocities);
  void set_angular_velocities(std::span<const Vec3> angular_velocities);
  /// A wall never jumps. One that is stopped stays where it is, and one that is started begins from where it is. Any
  /// other change of a wall's vibration takes effect when the wall next passes its rest position. A change of the shear
  /// rate adds the change in the flow to every velocity.
  void set_conditions(const Conditions& conditions);
  /// Lets the radii grow from now on, in place of any growth that is under way. A rate of zero only stops the current
  /// growth.
  void grow(const Growth& growth);

  /// This turns false at the exact time at which the growth ends, so that `proceed` can pause the simulation there.
  [[nodiscard]] bool is_growing() const;

  /// From now on, passes all events to `listener`, in time order and in batches. An empty function turns that off.
  void on_events(std::function<void(std::span<const Event>)> listener);

  [[nodiscard]] Snapshot save() const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace carom
