#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "collide/box_geometry.hpp"
#include "core/random.hpp"
#include "particles/start/recipe.hpp"

namespace carom {

/// Where the beads of one species' chains may go.
struct ChainRoom {
  const SpeciesRecipe& kind;
  std::int32_t species;
  const Box& box;
  const BoxGeometry& geometry;
  /// Whether the bead with this ordinal clears the obstacles and all balls of other species at a position.
  std::function<bool(const Vec3&, std::size_t)> is_free;
};

/// Lays the chains one after the other as self-avoiding random walks, of beads that are shrunken by `scale`. A walk
/// that is trapped goes back and tries another way. Returns the positions of as many beads as have found room.
std::vector<Vec3> walk_chains(const ChainRoom& room, double scale, RandomStream random, const SetUpMeans& means);

/// Lays the chains back and forth along the rows of a simple lattice. Returns nothing if they do not all fit.
std::vector<Vec3> fold_chains(const ChainRoom& room);

/// Two bonds in a plane could cross if their beads were shrunken by more than this, and could never be parted again.
double least_scale_in_plane(const SpeciesRecipe& kind);

}  // namespace carom
