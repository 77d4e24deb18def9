#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "carom/particles/conditions.hpp"
#include "collide/band_table.hpp"
#include "collide/box_geometry.hpp"
#include "collide/material_table.hpp"
#include "collide/pair_rule.hpp"

namespace carom {

inline constexpr int wall_count = 6;

/// A wall as it moves during one epoch. It can lag behind the Wall that the user has set, because no wall may jump.
struct WallState : Wall {
  /// The phase of its vibration at the epoch's start, in turns.
  double phase = 0;
  /// Its rest position along its axis, from the side of the box. A wall that is stopped while displaced rests there.
  double rest = 0;
  /// The velocity along its axis with which it travels from there.
  double speed = 0;
};

/// Which fluxes the events add to the tally. Each costs a little, so it is on only while something reads it. The motion
/// does not depend on this.
enum class Fluxes : std::uint8_t { none, momentum, momentum_and_energy };

/// The moment of inertia I / (m r^2) of a species. It is that of a solid ball unless it is `given`.
inline double inertia_of(std::int32_t species, std::span<const double> given, int dimensions) {
  if (std::cmp_less(species, given.size())) return given[species];
  return dimensions == 2 ? 0.5 : 0.4;
}

/// Everything that the collision rules read apart from the particles themselves.
///
/// An epoch is a stretch of time in which none of this changes. An event is therefore a pure function of its
/// particles and of these parameters, and any thread may work it out, at any moment and more than once.
struct EpochParameters : BoxGeometry {
  /// Once walls have travelled, `size` is their distance at the epoch's start, and this is the lowest corner. The
  /// walls' `rest` includes it.
  Vec3 origin{};
  /// The share of the volume between the walls that obstacles leave open, and that of the area of the walls which
  /// travel, by axis.
  double open_share = 1;
  Vec3 open_area{1, 1, 1};

  Vec3 gravity{};
  double gravity_size = 0;
  bool has_gravity = false;
  /// Whether any ball was asleep at the epoch's start; see sleeper.hpp.
  bool has_sleepers = false;
  /// Whether the conditions let balls fall asleep between epochs.
  bool allows_sleep = false;
  double wake_speed = 0;
  /// Whether a wall or an obstacle absorbs; see is_absorbed().
  bool has_sinks = false;
  /// The rate at which velocities decay. It slows the epoch's clock; see drag_clock.hpp.
  double drag = 0;

  /// The rate at which radii grow: each is that of its Flight times scale().
  double growth = 0;
  /// No particle touches anything further from its centre than its flight's radius times this. Nor does a pair have a
  /// step or the end of a bond further out than the sum of its radii times this.
  double reach = 1;

  const PairRule* pair_rule = &smooth_rule;
  double restitution = 1;
  double wall_restitution = 1;
  /// This is null if those two say all there is to say about contacts, and there is neither spin, drag nor sleep.
  std::shared_ptr<const MaterialTable> materials;
  /// This is null if there are no steps and no bonds.
  std::shared_ptr<const BandTable> bands;
  /// As ParticleSystem::inertia.
  std::vector<double> inertia;
  /// The two forms of the collapse guard, of which at least one is zero.
  double collapse_time = 0;
  double elastic_speed = 0;
  /// How long one hop of a resting ball lasts, unless it hops at `elastic_speed`.
  double hop_time = 0;
  /// Whether events or gravity can change the kinetic energy, so that the tally must follow it.
  bool energy_varies = false;
  /// Unlike the rest, this may change at any pause.
  Fluxes fluxes = Fluxes::none;
  std::array<WallState, wall_count> walls{};
  /// The rate and the temperature of the kicks of Andersen's or Langevin's thermostat, and the share of a velocity that
  /// one keeps. The rate is zero without them.
  double kick_rate = 0;
  double kick_temperature = 0;
  double kick_keeps = 0;
  std::uint64_t seed = 0;

  double shear_rate = 0;
  /// The velocity along x of the periodic image one box up along y.
  double image_speed = 0;
  /// Whether that image is ever shifted in this epoch.
  bool is_tilted = false;

  /// How many epochs came before this one. Random draws are keyed by it.
  std::uint64_t number = 0;
  /// The epoch's length. No event is looked for beyond it.
  double horizon = never;
  /// Offsets from the nearest periodic image to those that can touch a particle at the same instant, in lexicographic
  /// order. There is only the zero offset, unless a side is two diameters or less.
  std::vector<Vec3> touching_images{Vec3{}};

  void set_gravity(const Vec3& acceleration) {
    gravity = acceleration;
    gravity_size = std::sqrt(squared_norm(gravity));
    has_gravity = gravity != Vec3{};
  }

  [[nodiscard]] bool has_periodic_gravity() const { return per_axis_product(gravity, period) != Vec3{}; }
  [[nodiscard]] bool has_flow() const { return is_tilted || has_sinks || has_periodic_gravity(); }
  /// Whether the epoch has anything that only the tiled and the reference scheduler know.
  [[nodiscard]] bool needs_general_scheduler() const { return has_flow() || bands; }
  [[nodiscard]] bool has_steps() const { return bands && bands->has_steps(); }
  /// The whole periods along x in a tilt, which can be taken off it without changing the lattice of images.
  [[nodiscard]] double periods_in_tilt(double whole) const { return nearest_whole(whole * inverse_period[0]); }
  /// The velocity of the shear flow at a position, which need not be wrapped into the box.
  [[nodiscard]] Vec3 flow_at(const Vec3& position) const { return {shear_rate * (position[1] - size[1] / 2), 0, 0}; }

  [[nodiscard]] double scale(double time) const { return 1 + growth * time; }

  /// The true velocities and spins at `time` are those of the flights times this.
  [[nodiscard]] double pace(double time) const { return 1 - drag * time; }
  /// The integral of the pace up to `time`. What is quadratic in the flights' velocities is integrated over this.
  [[nodiscard]] double energy_clock(double time) const { return time * (1 - drag * time / 2); }

  [[nodiscard]] bool has_spin() const { return pair_rule->has_spin; }
  [[nodiscard]] double inertia_of(std::int32_t species) const {
    return carom::inertia_of(species, inertia, dimensions);
  }
  /// Whether collisions depend on the species in another way than by their contact distance.
  [[nodiscard]] bool reads_species() const {
    return roles || (bands && bands->tells_species_apart()) ||
           (materials && (materials->tells_species_apart() || (has_spin() && !inertia.empty())));
  }

  [[nodiscard]] bool pairs_are_inelastic() const {
    return pair_rule->exchanges_energy || (materials ? materials->pairs_are_inelastic() : restitution < 1);
  }
  [[nodiscard]] bool is_inelastic() const {
    return pairs_are_inelastic() ||
           (materials ? allows_sleep || materials->surfaces_are_inelastic() : wall_restitution < 1);
  }
  /// Whether they can change the kinetic energy of translation.
  [[nodiscard]] bool pairs_change_energy() const { return pairs_are_inelastic() || growth != 0 || has_spin() || bands; }
  [[nodiscard]] bool may_collapse() const { return is_inelastic() && collapse_time == 0 && elastic_speed == 0; }
};

inline EpochParameters epoch_in(const BoxGeometry& geometry, const Vec3& gravity) {
  EpochParameters epoch{geometry};
  epoch.set_gravity(gravity);
  return epoch;
}

}  // namespace carom
