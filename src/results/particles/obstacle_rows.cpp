#include "results/particles/obstacle_rows.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <variant>

#include "particles/state/geometry.hpp"
#include "results/hdf5/columns.hpp"
#include "results/hdf5/named_arrays.hpp"

namespace carom {
namespace {

ObstacleRow row_of_shape(const FixedBall& ball) {
  return {ObstacleRow::ball, ball.center, {}, ball.radius, ball.inside};
}
ObstacleRow row_of_shape(const Segment& segment) { return {ObstacleRow::segment, segment.from, segment.to}; }
ObstacleRow row_of_shape(const Plane& plane) { return {ObstacleRow::plane, plane.point, plane.normal}; }
ObstacleRow row_of_shape(const Cylinder& cylinder) {
  return {ObstacleRow::cylinder, cylinder.from, cylinder.to, cylinder.radius, cylinder.inside};
}

ObstacleRow row_of_shape(const Mesh& mesh) {
  Bounds around;
  if (!mesh.triangles.empty()) around = {mesh.triangles[0][0], mesh.triangles[0][0]};
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    for (const Vec3& corner : triangle) around = enclosing(around, corner);
  }
  return {.shape = ObstacleRow::mesh,
          .first = around.low,
          .second = around.high,
          .inside = mesh.side == Mesh::Side::inside,
          .is_closed = mesh.side != Mesh::Side::both,
          .triangles = mesh.triangles};
}

/// Whether the first four columns say all about the obstacle. If they do for all obstacles, a file has no others.
bool is_plain_obstacle(const ObstacleRow& row) { return row.shape <= ObstacleRow::plane && !row.inside; }

/// Calls `use(name, field)` for each dataset that has one entry for each obstacle.
template <class Use>
void for_obstacle_columns(bool are_plain, const Use& use) {
  use("shape", &ObstacleRow::shape);
  use("first", &ObstacleRow::first);
  use("second", &ObstacleRow::second);
  use("radius", &ObstacleRow::radius);
  if (are_plain) return;
  use("inside", &ObstacleRow::inside);
  use("closed", &ObstacleRow::is_closed);
}

using TriangleRange = std::array<std::int64_t, 2>;

void write_triangles(const hdf5::Handle& group, std::span<const ObstacleRow> rows) {
  std::vector<Mesh::Triangle> triangles;
  std::vector<TriangleRange> ranges;
  for (const ObstacleRow& row : rows) {
    ranges.push_back({std::ssize(triangles), std::ssize(triangles) + std::ssize(row.triangles)});
    triangles.insert(triangles.end(), row.triangles.begin(), row.triangles.end());
  }
  if (triangles.empty()) return;
  hdf5::write_cells(group, "triangle_range", H5T_NATIVE_INT64, {rows.size(), 2}, ranges);
  hdf5::write_cells(group, "triangles", H5T_NATIVE_DOUBLE, {triangles.size(), 3, 3}, triangles);
}

void read_triangles(const hdf5::Handle& group, std::span<ObstacleRow> rows) {
  const auto triangles = hdf5::read_cells<Mesh::Triangle>(group, "triangles", H5T_NATIVE_DOUBLE,
                                                          {hdf5::length_of(group, "triangles"), 3, 3});
  const auto ranges = hdf5::read_cells<TriangleRange>(group, "triangle_range", H5T_NATIVE_INT64, {rows.size(), 2});
  std::int64_t done = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [first, end] = ranges[row];
    if (first != std::exchange(done, end) || end < first || end > std::ssize(triangles))
      throw hdf5::Error("its meshes do not match its triangles");
    rows[row].triangles.assign(triangles.begin() + first, triangles.begin() + end);
  }
}

}  // namespace

std::vector<ObstacleRow> rows_of(std::span<const Obstacle> obstacles) {
  std::vector<ObstacleRow> rows(obstacles.size());
  std::ranges::transform(obstacles, rows.begin(), [](const Obstacle& obstacle) {
    return std::visit([](const auto& shape) { return row_of_shape(shape); }, obstacle);
  });
  return rows;
}

Obstacle obstacle_of(const ObstacleRow& row) {
  switch (row.shape) {
    case ObstacleRow::ball:
      return FixedBall{row.first, row.radius, row.inside};
    case ObstacleRow::segment:
      return Segment{row.first, row.second};
    case ObstacleRow::plane:
      return Plane{row.first, row.second};
    case ObstacleRow::cylinder:
      return Cylinder{row.first, row.second, row.radius, row.inside};
    default:
      if (row.inside) return Mesh{row.triangles, Mesh::Side::inside};
      return Mesh{row.triangles, row.is_closed ? Mesh::Side::outside : Mesh::Side::both};
  }
}

void create_obstacles(const hdf5::Handle& parameters, std::span<const Obstacle> obstacles) {
  if (obstacles.empty()) return;
  const std::vector<ObstacleRow> rows = rows_of(obstacles);
  const bool are_plain = std::ranges::all_of(rows, is_plain_obstacle);
  const hdf5::Handle group = hdf5::create_group(parameters, "obstacles");
  for_obstacle_columns(
      are_plain, [&](const char* name, auto field) { hdf5::write_column(group, name, {rows.size()}, rows, field); });
  const std::array<std::string, 5> names{"ball", "segment", "plane", "cylinder", "mesh"};
  set_labels(hdf5::open(group, "shape"), std::span(names).first(are_plain ? 3 : names.size()));
  write_triangles(group, rows);
}

std::vector<ObstacleRow> read_obstacle_rows(const hdf5::Handle& parameters) {
  if (!hdf5::exists(parameters, "obstacles")) return {};
  const hdf5::Handle group = hdf5::open(parameters, "obstacles");
  const hsize_t count = hdf5::length_of(group, "shape");
  const bool are_plain = !hdf5::exists(group, "inside");
  std::vector<ObstacleRow> rows;
  for_obstacle_columns(are_plain,
                       [&](const char* name, auto field) { hdf5::read_column(group, name, {count}, rows, field); });
  if (hdf5::exists(group, "triangles")) read_triangles(group, rows);
  return rows;
}

}  // namespace carom
