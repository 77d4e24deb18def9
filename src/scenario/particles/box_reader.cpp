#include "scenario/particles/box_reader.hpp"

#include <fmt/format.h>

#include <vector>

#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// Returns the scenario's first list that has an entry for each axis. Its length gives the default of box.dimensions.
std::optional<Setting> first_vector(const Setting& root) {
  std::vector<std::optional<Setting>> candidates{root["box"].find("size"), root["box"].find("gravity"),
                                                 root["box"].find("boundary"), root["start"].find("cells"),
                                                 root["start"].find("replicate")};
  for (const Setting& species : root.elements_of("species")) {
    candidates.insert(candidates.end(), {species.find("cells"), species.find("velocity")});
    if (const auto positions = species.find("positions"); positions && !positions->elements().empty()) {
      candidates.emplace_back(positions->elements().front());
    }
    if (const auto region = species.find("region"))
      candidates.insert(candidates.end(), {region->find("from"), region->find("center")});
  }
  for (const Setting& obstacle : root.elements_of("obstacle")) {
    candidates.insert(candidates.end(), {obstacle.find("center"), obstacle.find("normal"), obstacle.find("offset")});
  }
  for (const std::optional<Setting>& candidate : candidates) {
    if (candidate && candidate->is_list()) return candidate;
  }
  return std::nullopt;
}

int read_dimensions(const Setting& root, std::optional<int> file_dimensions) {
  std::int64_t dimensions = file_dimensions.value_or(2);
  for (const Setting& obstacle : root.elements_of("obstacle")) {
    if (obstacle["shape"].text() == "cylinder" || obstacle["shape"].text() == "mesh") dimensions = 3;
  }
  if (const auto vector = first_vector(root); vector && !root["box"].has("dimensions")) {
    dimensions = static_cast<std::int64_t>(vector->elements().size());
    if (dimensions != 2 && dimensions != 3) vector->refuse("give one entry for each of 2 or 3 dimensions");
  }
  return static_cast<int>(root["box"].resolve("dimensions", dimensions).integer());
}

}  // namespace

Box read_box(const Setting& root, std::optional<int> file_dimensions,
             const std::optional<std::array<Boundary, 3>>& file_boundary) {
  Box box;
  box.dimensions = read_dimensions(root, file_dimensions);
  Value::List kinds;
  for (int axis = 0; file_boundary && axis < box.dimensions; ++axis) {
    kinds.push_back(
        {std::string((*file_boundary)[axis] == Boundary::walls ? "walls" : "periodic"), root.value().origin});
  }
  const Setting boundary =
      file_boundary ? root["box"].resolve("boundary", kinds) : root["box"].resolve("boundary", std::string("periodic"));
  const std::vector<Setting> boundaries =
      boundary.is_list() ? boundary.per_axis(box.dimensions) : std::vector(3, boundary);
  for (int axis = 0; axis < box.dimensions; ++axis) {
    box.boundary[axis] = boundaries[axis].text() == "walls" ? Boundary::walls : Boundary::periodic;
  }
  box.gravity = read_gravity(root["box"], box);
  return box;
}

bool scenario_gives_dimensions(const Setting& root) { return root["box"].has("dimensions") || first_vector(root); }

Vec3 read_gravity(const Setting& table, const Box& box) {
  const auto setting = table.find("gravity");
  if (!setting) return {};
  const Vec3 gravity = setting->vector(box.dimensions);
  if (const auto fault = gravity_fault(gravity, box)) setting->complain(*fault);
  return gravity;
}

Vec3 read_box_size(const Setting& box, int dimensions, double filled, const std::optional<Vec3>& lattice_shape) {
  const auto size = box.find("size");
  const auto fraction = box.find("packing_fraction");
  if (!size && !fraction) box.complain("has no size; give box.size, box.packing_fraction or both");
  Vec3 shape = size ? size->vector(dimensions) : lattice_shape.value_or(Vec3{1, 1, dimensions == 2 ? 0.0 : 1.0});
  if (!fraction) return shape;

  const double volume = filled / fraction->real();
  if (volume > 0 && volume < never) shape = shape * portable_root(volume / volume_of(shape, dimensions), dimensions);
  if (!(volume > 0 && volume < never && longest_side(shape, dimensions) <= largest_magnitude)) {
    fraction->refuse(fmt::format(
        "with these radii the box's volume would be {:g}. Use positive radii and a larger fraction", volume));
  }
  return shape;
}

}  // namespace carom
