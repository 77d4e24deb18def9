#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "carom/particles/system.hpp"
#include "collide/band.hpp"
#include "collide/contact_table.hpp"

namespace carom {

/// The steps that the Conditions give to all pairs, and to some pairs of species.
struct Potentials {
  explicit Potentials(const Conditions& conditions);

  std::vector<Step> usual;
  /// The lower species comes first.
  std::map<std::pair<std::int32_t, std::int32_t>, std::vector<Step>> by_species;

  [[nodiscard]] const std::vector<Step>& between(std::int32_t a, std::int32_t b) const;
  bool operator==(const Potentials&) const = default;
};

/// Whether any pair has a step.
bool has_steps(const Conditions& conditions);

/// The two largest radii of each species, which decide how far a potential can reach.
struct LargestRadii {
  /// Counts so many balls. The species that can have no potential of their own are counted as one.
  void add(std::int32_t species, double radius, std::size_t count = 1);
  /// Counts the balls that these sources may make.
  void add(std::span<const ParticleSource> sources);

  std::vector<std::array<double, 2>> by_species;
};

/// The longest distance at which two balls that are not bonded have an event, and their species.
struct LongestRange {
  double distance = 0;
  std::int32_t first = 0;
  std::int32_t second = 0;
};

/// Every Band that a pair can be in: those of each potential, and one for each kind of bond.
class BandTable {
 public:
  static constexpr std::size_t most_bands = std::numeric_limits<BandId>::max();
  /// A pair in this band never has an event. It pads lists.
  static constexpr BandId idle = 0;

  /// Throws InputError if that makes too many bands.
  BandTable(Potentials potentials, const ContactTable& contacts, std::span<const Bond> bonds);

  [[nodiscard]] const Band& operator[](BandId band) const { return bands_[band]; }
  [[nodiscard]] const Band* data() const { return bands_.data(); }
  [[nodiscard]] std::size_t size() const { return bands_.size(); }
  [[nodiscard]] const Potentials& potentials() const { return potentials_; }

  /// The band of a pair that is beyond all its steps.
  [[nodiscard]] BandId outside(std::int32_t a, std::int32_t b) const {
    return a < species_ && b < species_ ? outside_[a * species_ + b] : usual_outside;
  }
  [[nodiscard]] BandId of_bond(const Bond& bond) const { return bonds_.at({bond.shortest, bond.longest}); }

  /// The band of a pair that is not bonded, by its squared distance and the sum of its radii. A pair that lies on a
  /// step, to within rounding, is taken to be outside it.
  [[nodiscard]] BandId at_distance(std::int32_t a, std::int32_t b, double squared_distance, double radii) const;

  [[nodiscard]] bool tells_species_apart() const { return species_ > 0; }
  [[nodiscard]] bool has_steps() const { return has_steps_; }
  /// No step and no core lies further out than the sum of the radii times this.
  [[nodiscard]] double reach() const { return reach_; }
  /// It is never above zero.
  [[nodiscard]] double lowest_energy() const { return std::ranges::min(bands_, {}, &Band::energy).energy; }
  [[nodiscard]] LongestRange longest_range(const LargestRadii& radii) const;

 private:
  static constexpr BandId usual_outside = 1;

  BandId append(const Band& band);
  BandId append_potential(const std::vector<Step>& steps, double contact_factor);

  Potentials potentials_;
  std::vector<Band> bands_;
  /// A square table, which covers the species below `species_`.
  std::vector<BandId> outside_;
  std::int32_t species_ = 0;
  std::map<std::pair<double, double>, BandId> bonds_;
  bool has_steps_ = false;
  double reach_ = 1;
};

}  // namespace carom
