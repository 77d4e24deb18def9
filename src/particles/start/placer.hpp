#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "particles/start/recipe.hpp"
#include "particles/start/site_domain.hpp"
#include "particles/validation/overlap_grid.hpp"

namespace carom {

/// The indices of species that are placed together, because they share a region and a method. The species with the
/// largest radius comes first.
using SpeciesGroup = std::vector<std::size_t>;

/// The packing fraction of a group's balls in their region.
double packing_fraction(const SpeciesGroup& group, const StartRecipe& recipe);

bool has_chains(const SpeciesGroup& group, const StartRecipe& recipe);

/// Appends the balls of a species that are still to be placed, with their radii and nothing else.
void append_unplaced(const StartRecipe& recipe, std::size_t species, std::vector<Particle>& particles);

/// One attempt at placing every species, group by group. It remembers the balls placed so far, so that later groups
/// avoid them. Nothing can be taken back: after a failure, place_species() starts again with a new Placer and the next
/// method.
class Placer {
 public:
  Placer(const StartRecipe& recipe, const BoxGeometry& geometry, int attempt);

  /// Places one group. Returns the index of the species that found no room, or nothing on success.
  std::optional<std::size_t> place(const SpeciesGroup& group, Placement placement);

  /// How far a failed method got. For random placement, this is the number of balls that found room. For growth, it is
  /// the share of their volume at which they jammed.
  [[nodiscard]] double progress() const { return progress_; }

  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  std::vector<std::vector<Vec3>> take_positions() { return std::move(positions_); }

 private:
  void put(std::size_t index, std::size_t ordinal, const Vec3& position);
  [[nodiscard]] bool is_free(const SiteDomain& domain, const Vec3& position, double radius, std::size_t index) const;
  std::vector<Vec3> free_sites(const SpeciesGroup& group, std::size_t count);
  bool place_at_random(std::size_t index);
  bool place_on_lattice(const SpeciesGroup& group);
  bool place_chains(std::size_t index, Placement placement);
  bool grow(const SpeciesGroup& group);

  const StartRecipe& recipe_;
  const Box& box_;
  const std::vector<SpeciesRecipe>& species_;
  const BoxGeometry& geometry_;
  int attempt_;
  std::optional<OverlapGrid> grid_;
  /// The positions of each species' balls. The list is empty for a species that has not been placed.
  std::vector<std::vector<Vec3>> positions_;
  double progress_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace carom
