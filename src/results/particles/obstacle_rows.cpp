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

void take_role(ObstacleRow& row, const ObstacleRole& role, std::size_t stage, std::size_t stages) {
  row.absorbs = row.absorbs || role.absorbs;
  if (row.temperature == 0) row.temperature = role.temperature;
  if (row.species.empty()) row.species = role.species;
  row.is_selective = row.is_selective || !role.species.empty();
  if (role.active) return;
  row.active.resize(stages, true);
  row.active[stage] = false;
}

/// Whether the first four columns say all about the obstacle. If they do for all obstacles, a file has no others.
bool is_plain_obstacle(const ObstacleRow& row) {
  return row.shape <= ObstacleRow::plane && !row.inside && !row.absorbs && row.temperature == 0 && !row.is_selective &&
         row.active.empty();
}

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
  use("absorbs", &ObstacleRow::absorbs);
  use("temperature", &ObstacleRow::temperature);
  use("selective", &ObstacleRow::is_selective);
}

void write_activity(const hdf5::Handle& group, std::span<const ObstacleRow> rows, std::size_t stages) {
  std::vector<std::uint8_t> active;
  for (std::size_t stage = 0; stage < stages; ++stage) {
    for (const ObstacleRow& row : rows) active.push_back(row.is_active(stage) ? 1 : 0);
  }
  hdf5::write_cells(group, "active", H5T_NATIVE_UINT8, {stages, rows.size()}, active);
}

void read_activity(const hdf5::Handle& group, std::span<ObstacleRow> rows) {
  const hsize_t stages = hdf5::length_of(group, "active");
  const auto active = hdf5::read_cells<std::uint8_t>(group, "active", H5T_NATIVE_UINT8, {stages, rows.size()});
  for (std::size_t cell = 0; cell < active.size(); ++cell)
    take_role(rows[cell % rows.size()], {.active = active[cell] != 0}, cell / rows.size(), stages);
}

void write_selection(const hdf5::Handle& group, std::span<const ObstacleRow> rows, std::size_t species_count) {
  if (std::ranges::none_of(rows, &ObstacleRow::is_selective)) return;
  std::vector<std::uint8_t> acts;
  for (const ObstacleRow& row : rows) {
    for (std::int32_t species = 0; std::cmp_less(species, species_count); ++species)
      acts.push_back(!row.is_selective || std::ranges::count(row.species, species) > 0 ? 1 : 0);
  }
  hdf5::write_cells(group, "acts_on", H5T_NATIVE_UINT8, {rows.size(), species_count}, acts);
}

void read_selection(const hdf5::Handle& group, std::span<ObstacleRow> rows, std::size_t species_count) {
  const auto acts = hdf5::read_cells<std::uint8_t>(group, "acts_on", H5T_NATIVE_UINT8, {rows.size(), species_count});
  for (std::size_t cell = 0; cell < acts.size(); ++cell) {
    ObstacleRow& row = rows[cell / species_count];
    if (row.is_selective && acts[cell] != 0) row.species.push_back(static_cast<std::int32_t>(cell % species_count));
  }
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

std::vector<ObstacleRow> rows_of(std::span<const Obstacle> obstacles, std::span<const Conditions> stages) {
  std::vector<ObstacleRow> rows(obstacles.size());
  std::ranges::transform(obstacles, rows.begin(), [](const Obstacle& obstacle) {
    return std::visit([](const auto& shape) { return row_of_shape(shape); }, obstacle);
  });
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    for (const ObstacleRole& role : stages[stage].obstacles) {
      for (std::size_t row = role.first; row < std::min(role.first + role.count, rows.size()); ++row)
        take_role(rows[row], role, stage, stages.size());
    }
  }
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

std::vector<ObstacleRole> roles_of(std::span<const ObstacleRow> rows, std::size_t stage) {
  std::vector<ObstacleRole> roles;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const ObstacleRow& row = rows[index];
    ObstacleRole role{index, 1, row.is_active(stage), row.absorbs, row.temperature, row.species};
    if (role != ObstacleRole{.first = index}) roles.push_back(std::move(role));
  }
  return roles;
}

void create_obstacles(const hdf5::Handle& parameters, std::span<const Obstacle> obstacles,
                      std::span<const Conditions> stages) {
  if (obstacles.empty()) return;
  const std::vector<ObstacleRow> rows = rows_of(obstacles, stages);
  const bool are_plain = std::ranges::all_of(rows, is_plain_obstacle);
  const hdf5::Handle group = hdf5::create_group(parameters, "obstacles");
  for_obstacle_columns(
      are_plain, [&](const char* name, auto field) { hdf5::write_column(group, name, {rows.size()}, rows, field); });
  const std::array<std::string, 5> names{"ball", "segment", "plane", "cylinder", "mesh"};
  set_labels(hdf5::open(group, "shape"), std::span(names).first(are_plain ? ObstacleRow::cylinder : names.size()));
  if (are_plain) return;
  write_activity(group, rows, std::max<std::size_t>(stages.size(), 1));
  write_selection(group, rows, hdf5::texts_attribute(parameters, "species_names").size());
  write_triangles(group, rows);
}

std::vector<ObstacleRow> read_obstacle_rows(const hdf5::Handle& parameters) {
  if (!hdf5::exists(parameters, "obstacles")) return {};
  const hdf5::Handle group = hdf5::open(parameters, "obstacles");
  const hsize_t count = hdf5::length_of(group, "shape");
  const bool are_plain = !hdf5::exists(group, "active");
  std::vector<ObstacleRow> rows;
  for_obstacle_columns(are_plain,
                       [&](const char* name, auto field) { hdf5::read_column(group, name, {count}, rows, field); });
  if (!are_plain) read_activity(group, rows);
  if (hdf5::exists(group, "acts_on"))
    read_selection(group, rows, hdf5::texts_attribute(parameters, "species_names").size());
  if (hdf5::exists(group, "triangles")) read_triangles(group, rows);
  return rows;
}

}  // namespace carom
