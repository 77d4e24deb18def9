#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "carom/particles/obstacle.hpp"
#include "results/hdf5/hdf5.hpp"

namespace carom {

/// An obstacle of any shape, as one row of a table that files, the viewer and Python
/// share.
struct ObstacleRow {
  /// Files hold these numbers. A ball has its centre in `first`, a segment and a cylinder their ends in `first` and
  /// `second`, a plane a point and its normal, and a mesh the lowest and the highest corner of the cuboid around it.
  enum Shape : std::uint8_t { ball, segment, plane, cylinder, mesh };

  std::int32_t shape = ball;
  Vec3 first{};
  Vec3 second{};
  double radius = 0;
  /// Whether it is a container, which keeps the balls inside it.
  bool inside = false;
  /// Whether it is a closed mesh, so that it has an inside and an outside.
  bool is_closed = false;
  std::vector<Mesh::Triangle> triangles;
};

std::vector<ObstacleRow> rows_of(std::span<const Obstacle> obstacles);
Obstacle obstacle_of(const ObstacleRow& row);

/// Writes the group `obstacles`, unless there are none.
void create_obstacles(const hdf5::Handle& parameters, std::span<const Obstacle> obstacles);

std::vector<ObstacleRow> read_obstacle_rows(const hdf5::Handle& parameters);

}  // namespace carom
