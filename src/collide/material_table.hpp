#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "carom/particles/conditions.hpp"
#include "collide/contact_law.hpp"

namespace carom {

/// The ContactLaw of every pair of species, wall and obstacle, worked out once from the Conditions.
class MaterialTable {
 public:
  using Law = ContactLaw<double>;

  /// The conditions must have passed validate_conditions().
  explicit MaterialTable(const Conditions& conditions);

  /// The conditions that it was made from.
  [[nodiscard]] const Conditions& conditions() const { return conditions_; }

  [[nodiscard]] const Law& of_pair(std::int32_t a, std::int32_t b) const {
    return pair_laws_[a < species_ && b < species_ ? pair_places_[a * species_ + b] : 0];
  }
  [[nodiscard]] const Law& of_wall(int wall) const { return wall_laws_[wall]; }
  [[nodiscard]] const Law& of_obstacle(std::size_t obstacle) const;

  /// Whether the law of a pair depends on its species.
  [[nodiscard]] bool tells_species_apart() const { return species_ > 0; }
  /// Whether all pairs obey the plain `restitution` of the Collisions, and nothing else.
  [[nodiscard]] bool pairs_are_plain() const;

  /// Whether some contact of this kind can change the energy, that of spin included.
  [[nodiscard]] bool pairs_are_inelastic() const { return pairs_are_inelastic_; }
  [[nodiscard]] bool surfaces_are_inelastic() const { return surfaces_are_inelastic_; }

  [[nodiscard]] double largest_extra_speed() const;

 private:
  /// The obstacles from `first` up to `end` have this law.
  struct ObstacleRange {
    std::size_t first;
    std::size_t end;
    Law law;
  };

  Conditions conditions_;
  /// The first law is that of the pairs which have no material of their own.
  std::vector<Law> pair_laws_;
  /// A square table of places in `pair_laws_`, which covers the species below `species_`.
  std::vector<std::uint32_t> pair_places_;
  std::int32_t species_ = 0;
  std::array<Law, 6> wall_laws_{};
  Law surface_law_{};
  /// These are sorted.
  std::vector<ObstacleRange> obstacle_ranges_;
  bool pairs_are_inelastic_ = false;
  bool surfaces_are_inelastic_ = false;
};

/// The materials of the pairs, and of the walls and obstacles, that have none of their own.
Material usual_pair_material(const Collisions& given);
Material usual_surface_material(const Collisions& given);

/// Whether the conditions have nothing but the two coefficients of restitution, so that they need no table.
bool has_plain_contacts(const Conditions& conditions);

/// Whether a wall or an obstacle has friction, and whether any contact at all has.
bool has_rough_surfaces(const Conditions& conditions);
bool is_rough(const Conditions& conditions);

/// Whether every contact keeps the energy, that of spin included.
bool is_elastic(const Conditions& conditions);

}  // namespace carom
