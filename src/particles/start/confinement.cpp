#include "particles/start/confinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <variant>

#include "carom/core/error.hpp"
#include "collide/open_volume.hpp"
#include "collide/shapes.hpp"
#include "particles/start/site_domain.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

void narrow_to_container(const Obstacle& container, const BoxGeometry& geometry, Bounds& outline) {
  const Bounds room = bounds_within(container, geometry);
  for (int axis = 0; axis < geometry.dimensions; ++axis) {
    // A container that lies across the end of a periodic axis has a part at either end.
    if (!geometry.walled[axis] && (room.low[axis] < 0 || room.high[axis] > geometry.size[axis])) continue;
    outline.low[axis] = std::max(outline.low[axis], room.low[axis]);
    outline.high[axis] = std::max(std::min(outline.high[axis], room.high[axis]), outline.low[axis]);
  }
}

}  // namespace

void confine_species(StartRecipe& recipe, const BoxGeometry& geometry) {
  const std::vector<Obstacle>& obstacles = recipe.given.obstacles;
  if (!recipe.has_vessels()) return;
  for (std::int32_t species = 0; std::cmp_less(species, recipe.species.size()); ++species) {
    SpeciesRecipe& kind = recipe.species[species];
    const SiteDomain domain(recipe.given.box, kind.region, 0);
    if (kind.count == 0 || domain.is_empty) continue;
    // A region that is thinner than its balls holds their centres, and is left as it is.
    if (!(volume_of(domain.high - domain.low, geometry.dimensions) > 0)) continue;
    Bounds outline{domain.low, domain.high};
    for (std::size_t index = 0; index < obstacles.size(); ++index) {
      if (!is_container(obstacles[index]) || !geometry.obstacle_acts_on(index, species)) continue;
      narrow_to_container(obstacles[index], geometry, outline);
      kind.is_contained = true;
    }
    const double volume = volume_of(outline.size(), geometry.dimensions);
    kind.open_share = volume > 0 ? open_share(geometry, outline, species) : 0;
    if (kind.open_share == 0) {
      throw InputError(fmt::format(
          "{}: the obstacles leave these balls no room in their {}; they must be inside every container that acts on "
          "them, and outside every solid",
          kind.origin, std::holds_alternative<std::monostate>(kind.region) ? "box" : "region"));
    }
    if (domain.ball) {
      // The share was that of the cube around the round region.
      kind.open_share = std::min(kind.open_share * volume / domain.volume, 1.0);
    } else if (kind.is_contained) {
      kind.region = Cuboid{outline.low, outline.high};
    }
  }
}

}  // namespace carom
