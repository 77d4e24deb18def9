#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "carom/particles/obstacle.hpp"
#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"
#include "core/workers.hpp"

// How much of a bin, or of the space around a particle, walls and obstacles leave open. Among obstacles that is counted
// at the points of Halton's sequence, so it has the same bits in every run, and is accurate to a few parts in 1000.
namespace carom {

/// Whether any of the obstacles can close a part of the box, as a segment cannot.
bool take_room(std::span<const Obstacle> obstacles);

/// The chance that a point at `distance` from a random one is still between the walls of the `geometry`. It ignores
/// obstacles.
double share_between_walls(double distance, const BoxGeometry& geometry);

/// For each of the rising `distances`, the chance that a point so far from a random open one is open too.
std::vector<double> open_shares_at(std::span<const double> distances, const BoxGeometry& geometry, const Bounds& bounds,
                                   Workers& workers);

/// For each of so many `bins`, the open share of its part between the walls. `point_in(bin, fractions)` must map the
/// unit cube evenly onto the bin.
std::vector<double> open_shares_of_bins(std::size_t bins, const std::function<Vec3(std::size_t, const Vec3&)>& point_in,
                                        const BoxGeometry& geometry, const Bounds& bounds, Workers& workers);

/// Maps the unit square evenly onto the directions. In two dimensions, the `height` is not used.
Vec3 direction_at(double turn, double height, int dimensions);

/// Keeps shares that depend on the stage and on where the walls are, and that cost too much to find for every sample.
/// The walls' displacements are rounded to under 1 % of the room. So a checkpoint need not hold what is kept, since
/// that does not depend on which sample first asked for it.
class SharesByRoom {
 public:
  using Find = std::function<std::vector<double>(const Bounds&)>;

  /// The result lasts until the next call.
  std::span<const double> at(const Bounds& bounds, const Box& box, std::size_t stage, const Find& find);

 private:
  std::map<std::tuple<Vec3, Vec3, std::size_t>, std::vector<double>> known_;
};

}  // namespace carom
