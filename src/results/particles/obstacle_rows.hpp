#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "carom/particles/conditions.hpp"
#include "carom/particles/obstacle.hpp"
#include "results/hdf5/hdf5.hpp"

namespace carom {

/// An obstacle of any shape, with what it does to the balls, as one row of a table that files, the viewer and Python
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
  /// Whether it absorbs in any stage.
  bool absorbs = false;
  /// The temperature in the first stage in which it is thermal, or zero.
  double temperature = 0;
  /// Whether it acts on some species alone in any stage, and on which ones in the first such stage.
  bool is_selective = false;
  std::vector<std::int32_t> species;
  /// Whether it is there, for each stage. The list is empty if it always is.
  std::vector<bool> active;
  std::vector<Mesh::Triangle> triangles;

  [[nodiscard]] bool is_active(std::size_t stage) const { return stage >= active.size() || active[stage]; }
};

/// The conditions of each stage give the roles. For a running simulation, pass its present ones as one stage.
std::vector<ObstacleRow> rows_of(std::span<const Obstacle> obstacles, std::span<const Conditions> stages = {});

/// These two undo rows_of(), as far as the rows allow.
Obstacle obstacle_of(const ObstacleRow& row);
std::vector<ObstacleRole> roles_of(std::span<const ObstacleRow> rows, std::size_t stage);

/// Writes the group `obstacles`, unless there are none.
void create_obstacles(const hdf5::Handle& parameters, std::span<const Obstacle> obstacles,
                      std::span<const Conditions> stages);

std::vector<ObstacleRow> read_obstacle_rows(const hdf5::Handle& parameters);

}  // namespace carom
