#include "collide/obstacle_field.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "collide/flight_pieces.hpp"
#include "collide/shapes.hpp"

namespace carom {
namespace {

bool cuboids_meet(const Vec3& low, const Vec3& high, const Surface& surface) {
  bool meet = true;
  for (int axis = 0; axis < 3; ++axis)
    meet = meet && low[axis] <= surface.high[axis] && surface.low[axis] <= high[axis];
  return meet;
}

bool is_in_grid(const Surface& surface) { return !surface.has_one_image() && surface.kind != Surface::Kind::triangle; }

std::vector<Surface> surfaces_of(std::span<const Obstacle> obstacles, const BoxGeometry& box) {
  std::vector<Surface> surfaces;
  surfaces.reserve(obstacles.size() + triangle_count(obstacles));
  for (std::uint32_t index = 0; index < obstacles.size(); ++index) add_surfaces(obstacles[index], index, box, surfaces);
  return surfaces;
}

}  // namespace

ObstacleField::ObstacleField(std::span<const Obstacle> obstacles, const BoxGeometry& box)
    : dimensions_(box.dimensions),
      box_size_(box.size),
      obstacles_(obstacles.begin(), obstacles.end()),
      surfaces_(surfaces_of(obstacles, box)),
      tree_(surfaces_) {
  for (std::uint32_t index = 0; index < obstacles.size(); ++index) {
    const auto* mesh = std::get_if<Mesh>(&obstacles[index]);
    if (mesh == nullptr || mesh->side == Mesh::Side::both) continue;
    has_closed_meshes_ = true;
    if (mesh->side == Mesh::Side::inside) mesh_containers_.push_back(index);
  }
  double in_grid = 0;
  for (std::uint32_t index = 0; index < surfaces_.size(); ++index) {
    const Surface& surface = surfaces_[index];
    if (surface.has_one_image()) unsorted_.push_back(index);
    if (!is_in_grid(surface)) continue;
    low_ = per_axis_min(low_, surface.low);
    high_ = per_axis_max(high_, surface.high);
    ++in_grid;
  }
  if (in_grid > 0) size_grid(in_grid);
}

/// Cells are halved until few surfaces share one, as far as memory allows: obstacles may come in clusters.
void ObstacleField::size_grid(double count) {
  const auto cells_at = [&](double width) {
    double cells = 1;
    for (int axis = 0; axis < dimensions_; ++axis) cells *= std::floor((high_[axis] - low_[axis]) / width) + 1;
    return cells;
  };
  const auto crowding = [&] {
    double pairs = 0;
    for (std::size_t cell = 0; cell + 1 < starts_.size(); ++cell) {
      const auto sharing = static_cast<double>(starts_[cell + 1] - starts_[cell]);
      pairs += sharing * sharing;
    }
    return pairs / static_cast<double>(cell_surfaces_.size());
  };
  width_ = std::max(std::ranges::max(high_ - low_), 1e-30);
  while (cells_at(width_ / 1.25) <= count && width_ > 1e-30) width_ /= 1.25;
  fill_grid();
  while (crowding() > 6 && cells_at(width_ / 2) < 16 * count + 1e5 && width_ > 1e-30 &&
         static_cast<double>(cell_surfaces_.size()) < 16 * count) {
    width_ /= 2;
    fill_grid();
  }
}

ObstacleField::Cell ObstacleField::cell_of(const Vec3& point) const {
  Cell cell{};
  for (int axis = 0; axis < dimensions_; ++axis) {
    cell[axis] = static_cast<int>(std::clamp((point[axis] - low_[axis]) / width_, 0.0, counts_[axis] - 1.0));
  }
  return cell;
}

template <class Visit>
void ObstacleField::for_cells(const Vec3& low, const Vec3& high, const Visit& visit) const {
  const Cell first = cell_of(low);
  const Cell last = cell_of(high);
  for (int z = first[2]; z <= last[2]; ++z) {
    for (int y = first[1]; y <= last[1]; ++y) {
      const std::size_t row = (static_cast<std::size_t>(z) * counts_[1] + y) * counts_[0];
      for (int x = first[0]; x <= last[0]; ++x) visit(row + x, Cell{x, y, z});
    }
  }
}

void ObstacleField::fill_grid() {
  std::size_t cells = 1;
  for (int axis = 0; axis < dimensions_; ++axis) {
    counts_[axis] = static_cast<int>((high_[axis] - low_[axis]) / width_) + 1;
    cells *= static_cast<std::size_t>(counts_[axis]);
  }
  std::vector<std::pair<std::size_t, std::uint32_t>> entries;
  for (std::uint32_t index = 0; index < surfaces_.size(); ++index) {
    const Surface& surface = surfaces_[index];
    if (!is_in_grid(surface)) continue;
    for_cells(surface.low, surface.high, [&](std::size_t place, const Cell& cell) {
      Vec3 middle{};
      for (int axis = 0; axis < dimensions_; ++axis) middle[axis] = low_[axis] + (cell[axis] + 0.5) * width_;
      // A long, slanted strip or cylinder passes through only a few of the cells in its bounding box.
      if (surface.kind == Surface::Kind::ball ||
          surface.distance(middle - surface.origin) <= (dimensions_ == 2 ? 0.75 : 0.9) * width_) {
        entries.emplace_back(place, index);
      }
    });
  }
  std::ranges::sort(entries);
  starts_.assign(cells + 1, 0);
  cell_surfaces_.clear();
  for (const auto& [place, index] : entries) {
    ++starts_[place + 1];
    cell_surfaces_.push_back(index);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

template <class Visit>
void ObstacleField::for_candidates(const Vec3& low, const Vec3& high, const BoxGeometry& geometry,
                                   const Visit& visit) const {
  if (starts_.empty()) return;
  for_images_in({low, high}, {low_, high_}, geometry, [&](const Vec3& shift) {
    const Vec3 from = low - per_axis_product(shift, geometry.period);
    const Vec3 to = high - per_axis_product(shift, geometry.period);
    for_cells(from, to, [&](std::size_t place, const Cell& /*cell*/) {
      for (std::size_t at = starts_[place]; at < starts_[place + 1]; ++at) {
        if (cuboids_meet(from, to, surfaces_[cell_surfaces_[at]])) visit(cell_surfaces_[at], shift);
      }
    });
  });
}

double ObstacleField::clearance(const Vec3& position, const EpochParameters& epoch) const {
  const Vec3 offset = nearest_image(position - (low_ + high_) * 0.5, epoch);
  double most = 0;
  for (int axis = 0; axis < dimensions_; ++axis)
    most = std::max(most, std::abs(offset[axis]) - (high_[axis] - low_[axis]) / 2);
  return most;
}

SurfaceHit ObstacleField::first_hit(const Flight& flight, std::int32_t species, double from, double until,
                                    const EpochParameters& epoch) const {
  SurfaceHit first;
  // Remembering the last surface spares trying it again in each of the cells that it lies in.
  SurfaceHit tried{.surface = UINT32_MAX};
  const auto offer = [&](std::uint32_t surface, const Vec3& shift) {
    if (surface == tried.surface && shift == tried.shift) return;
    if (!epoch.obstacle_acts_on(surfaces_[surface].obstacle, species)) return;
    tried = {surfaces_[surface].contact_time(flight, shift, epoch, std::min(until, first.time)), surface, shift};
    if (tried.time <= first.time && tried < first) first = tried;
  };
  for (const std::uint32_t surface : unsorted_) offer(surface, {});
  until = std::min(until, epoch.horizon);
  if (!starts_.empty()) {
    const auto stride_at = [&](const Vec3& place) { return std::max(width_, clearance(place, epoch)); };
    follow_flight(flight, from, until, first.time, epoch, stride_at,
                  [&](const Bounds& swept, double /*begin*/, double /*end*/) {
                    for_candidates(swept.low, swept.high, epoch, offer);
                  });
  }
  if (!tree_.empty()) hit_triangles(flight, species, from, until, epoch, first);
  return first;
}

void ObstacleField::for_within(const Vec3& position, double distance, std::int32_t species, const BoxGeometry& geometry,
                               const std::function<void(const Surface&, const Vec3&)>& visit) const {
  const auto offer = [&](std::uint32_t index, const Vec3& shift) {
    const Surface& surface = surfaces_[index];
    if (!geometry.obstacle_acts_on(surface.obstacle, species)) return;
    const Vec3 offset = surface.offset_of(position, shift, geometry);
    if (surface.distance(offset) < distance) visit(surface, offset);
  };
  for (const std::uint32_t surface : unsorted_) offer(surface, {});
  const Vec3 corner{distance, distance, distance};
  for_candidates(position - corner, position + corner, geometry, offer);
  if (!tree_.empty()) for_mesh_contacts(position, distance, species, geometry, visit);
}

}  // namespace carom
