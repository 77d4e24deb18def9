#include "particles/start/occupied_spacing.hpp"

#include <algorithm>
#include <cmath>

#include "core/hash.hpp"
#include "numerics/portable_math.hpp"
#include "particles/start/site_domain.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Sums the number density that each of the given particles sees, counting the others in its cell of a grid with this
/// `width`.
double sum_of_densities(const ParticleSystem& given, double width) {
  const int dimensions = given.box.dimensions;
  std::vector<std::uint64_t> cells;
  cells.reserve(given.particles.size());
  for (const Particle& particle : given.particles) {
    Hasher cell;
    for (int axis = 0; axis < dimensions; ++axis) cell.add(std::floor(particle.position[axis] / width));
    cells.push_back(cell.value());
  }
  std::ranges::sort(cells);
  double pairs = 0;
  for (std::size_t index = 1, earlier = 0; index < cells.size(); ++index) {
    earlier = cells[index] == cells[index - 1] ? earlier + 1 : 0;
    pairs += 2 * static_cast<double>(earlier);
  }
  return pairs / volume_of(per_axis_min({width, width, width}, given.box.size), dimensions);
}

/// Sums the number density that each particle still to be placed will see in its region.
double sum_of_densities(const StartRecipe& recipe) {
  double sum = 0;
  for (const SpeciesRecipe& kind : recipe.species) {
    double sharing = 0;
    for (const SpeciesRecipe& other : recipe.species)
      sharing += other.region == kind.region ? static_cast<double>(other.count) : 0;
    sum += static_cast<double>(kind.count) * sharing / SiteDomain(recipe.given.box, kind.region, kind.radius).volume;
  }
  return sum;
}

}  // namespace

double even_spacing(const StartRecipe& recipe) {
  const Box box = recipe.whole_box();
  return cube_side(
      volume_of(box.size, box.dimensions) * recipe.guessed_open_share() / std::max(recipe.particle_count(), 1.0),
      box.size, box.dimensions);
}

double occupied_spacing(const StartRecipe& recipe, bool fall) {
  const Box& box = recipe.given.box;
  const double count = recipe.particle_count() / recipe.copy_count();
  // Sources will bring the balls, at a density that is not known.
  if (count == 0) return 4 * recipe.species.front().radius;
  const double diameter =
      2 * portable_root(recipe.filled_volume() / count / ball_volume(1, box.dimensions), box.dimensions);
  const double of_placed = sum_of_densities(recipe);
  double spacing = even_spacing(recipe);
  // A drop in a large box falls into one cell at first, so the estimate is repeated with smaller cells until it
  // settles.
  while (spacing > diameter) {
    const double density = (of_placed + sum_of_densities(recipe.given, 4 * spacing)) / count;
    const double closer = density > 0 ? cube_side(1 / density, box.size, box.dimensions) : spacing;
    if (!(closer < 0.8 * spacing)) break;
    spacing = std::max(closer, diameter);
  }
  return fall ? std::min(spacing, 2 * diameter) : spacing;
}

}  // namespace carom
