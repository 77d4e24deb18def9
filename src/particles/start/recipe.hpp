#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "carom/particles/system.hpp"
#include "core/defaults.hpp"

namespace carom {

struct Cuboid {
  Vec3 from{};
  Vec3 to{};
  bool operator==(const Cuboid&) const = default;
};

struct Ball {
  Vec3 centre{};
  double radius = 0;
  bool operator==(const Ball&) const = default;
};

/// The part of the box in which a species is placed. Each ball lies wholly inside it. std::monostate stands for the
/// whole box.
using Region = std::variant<std::monostate, Cuboid, Ball>;

enum class Placement : std::uint8_t { automatic, random, lattice, grow };

/// How a species gets its starting velocities, before its drift is added.
struct Agitation {
  enum class Kind : std::uint8_t {
    /// The velocities are Maxwellian, and are scaled to exactly the temperature `value`.
    temperature,
    /// Every ball has the speed `value`, in a random direction.
    speed,
    /// The velocities that were given with the positions are kept.
    given
  };
  Kind kind = Kind::temperature;
  double value = 1;
  bool operator==(const Agitation&) const = default;
};

/// Joins each so many consecutive balls of a species by bonds.
struct Chain {
  std::size_t length = 2;
  double shortest = 0;
  double longest = 0;
};

/// What a scenario says about one species: the sizes and masses of its balls, where and how to place them, and how to
/// set them moving.
struct SpeciesRecipe {
  std::string name;
  /// Where the scenario defines the species. Messages about the species begin with this.
  std::string origin;
  /// The number of balls that are still to be placed. Balls with given positions are in StartRecipe::given instead.
  std::size_t count = 0;
  double radius = 0.5;
  double mass = 1;
  /// The radius of each ball, if they differ. `radius` is then the largest of them.
  std::vector<double> radii;
  /// If this is given, each ball's mass is its volume times this density, and `mass` is ignored.
  std::optional<double> density;
  Region region;
  /// The share of the region that obstacles leave open, and whether a container holds the balls. confine_species() sets
  /// these two.
  double open_share = 1;
  bool is_contained = false;
  Placement placement = Placement::automatic;
  /// For a perfect lattice, the number of unit cells along each axis. Species with the same cells and region share the
  /// sites.
  std::optional<std::array<std::int64_t, 3>> cells;

  std::optional<Chain> chain;

  Agitation agitation;
  Vec3 drift{};
  /// The angular velocity of each ball. If it is empty, those that were given with the positions are kept.
  std::optional<Vec3> spin;

  [[nodiscard]] double radius_of(std::size_t ordinal) const { return radii.empty() ? radius : radii[ordinal]; }
  [[nodiscard]] bool draws_velocities() const {
    return agitation.kind != Agitation::Kind::given && agitation.value > 0;
  }
  [[nodiscard]] double mass_at(double own_radius, int dimensions) const;
  /// The total volume of the balls that are still to be placed.
  [[nodiscard]] double volume(int dimensions) const;
};

/// Thrown when a run is asked to stop while its start is still being made.
struct StoppedInSetUp : std::exception {};

/// The threads and callbacks for making a start, which can take minutes. They do not affect the start itself.
struct SetUpMeans {
  /// Zero means one thread for each core.
  int threads = 0;
  std::function<bool()> should_stop;
  std::function<void(std::string_view task, double share)> on_progress;

  /// Long tasks call this repeatedly, with the share that they have done. Throws StoppedInSetUp if the run should stop.
  void report(std::string_view task, double share) const {
    if (should_stop && should_stop()) throw StoppedInSetUp();
    if (on_progress) on_progress(task, share);
  }
};

/// How a start was made, for the run's summary.
struct StartReport {
  /// How each species got its positions: "random", "lattice", "grow", "positions" or "file".
  std::vector<std::string> placements;
  /// Remarks on anything that the user may not expect, such as a strained lattice.
  std::vector<std::string> notes;
};

/// The instructions for making a ParticleSystem, as read from a scenario. Placing the particles can be slow, so it is a
/// separate step, make_start(). The recipe alone already tells their number, volume and temperature, which is enough to
/// check a scenario and choose its defaults.
struct StartRecipe {
  /// The system without the particles that are still to be placed. It holds only those whose positions are given.
  ParticleSystem given;
  std::vector<SpeciesRecipe> species;
  /// The bonds in one copy of the box, those of the chains included, by the ids that the particles will have.
  std::vector<Bond> bonds;
  /// How many copies of the box are joined along each axis, after the particles have been placed.
  std::array<std::int64_t, 3> copies{1, 1, 1};
  /// The share of the box that the obstacles leave open, as the scenario's reader has found it.
  double open_share = 1;
  /// Whether the given particles come from a file.
  bool is_from_file = false;
  /// Whether overlaps among the given particles are to be removed; see regrow().
  bool regrows = false;
  Defaults defaults = Defaults::current;
  SetUpMeans means;
  /// Whether anything was drawn while the scenario was read. If not, another seed needs no second reading.
  mutable bool reading_has_used_seed = false;

  /// The scenario's readers take the seed from here.
  [[nodiscard]] std::uint64_t seed_for_reading() const {
    reading_has_used_seed = true;
    return given.seed;
  }

  /// The number of copies of the box, and the particle count and the box of the whole system with all its copies.
  [[nodiscard]] double copy_count() const;
  [[nodiscard]] double particle_count() const;
  [[nodiscard]] Box whole_box() const;

  /// The volume of the balls in a single copy of the box.
  [[nodiscard]] double filled_volume() const;

  /// The share of the open volume that they fill.
  [[nodiscard]] double packing_fraction() const;

  /// Whether there are containers, cylinders or meshes, which often close most of the box. Only then do the placement
  /// and the guesses of spacings and times go by the open volume.
  [[nodiscard]] bool has_vessels() const;
  [[nodiscard]] double guessed_open_share() const { return has_vessels() ? open_share : 1; }

  /// In an empty start, each species counts once.
  [[nodiscard]] double mean_inverse_mass() const;
  /// Whether the balls may differ in species or in mass.
  [[nodiscard]] bool differs_in_kind() const;
  [[nodiscard]] bool places_any() const;
  [[nodiscard]] bool is_at_rest() const;
  [[nodiscard]] bool starts_spinning() const;

  /// Whether the given particles have only a few different speeds and no velocity is drawn at random, so that the
  /// motion may be periodic.
  [[nodiscard]] bool moves_in_order() const;
};

/// The indices along x, y and z of one copy in a grid of `counts` copies, which are numbered with x fastest.
inline std::array<std::int64_t, 3> indices_of_copy(std::int64_t copy, const std::array<std::int64_t, 3>& counts) {
  return {copy % counts[0], copy / counts[0] % counts[1], copy / counts[0] / counts[1]};
}

/// Places the particles, replicates the box and draws the velocities. If any particles are placed, the result is
/// ordered by species. Throws InputError if they do not fit.
ParticleSystem make_start(StartRecipe recipe);

/// Makes the start in the same way, and records in `report` how it was made.
ParticleSystem make_start(StartRecipe recipe, StartReport& report);

/// The temperature that the start will have under these conditions, or zero if that is undefined. This does not place
/// the particles.
double start_temperature(const StartRecipe& recipe, const Conditions& conditions);

}  // namespace carom
