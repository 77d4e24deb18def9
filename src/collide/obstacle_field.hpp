#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "carom/particles/obstacle.hpp"
#include "collide/flight.hpp"
#include "collide/open_volume_memo.hpp"
#include "collide/surface.hpp"
#include "collide/triangle_tree.hpp"

namespace carom {

/// A particle's hit on one periodic image of a surface.
struct SurfaceHit {
  double time = never;
  std::uint32_t surface = 0;
  Vec3 shift{};
  /// The fields are in the order by which hits are ranked, so this also settles ties in time.
  auto operator<=>(const SurfaceHit&) const = default;
};

/// All obstacles, sorted by place. Triangles are in a TriangleTree. Planes and containers are tried at every search.
/// The rest are in a grid over the cuboid that holds them. A search follows a flight through the grid and the tree, so
/// its cost depends on how far the particle flies and not on how many obstacles there are.
class ObstacleField {
 public:
  ObstacleField(std::span<const Obstacle> obstacles, const BoxGeometry& box);

  /// The size of the box before any wall has moved. It decides which ends of a cylindrical container are open.
  [[nodiscard]] const Vec3& box_size() const { return box_size_; }
  [[nodiscard]] std::span<const Obstacle> obstacles() const { return obstacles_; }
  [[nodiscard]] std::span<const Surface> surfaces() const { return surfaces_; }

  /// Returns the flight's first hit, given that it has none before `from`. A hit after `until` may be missed.
  [[nodiscard]] SurfaceHit first_hit(const Flight& flight, std::int32_t species, double from, double until,
                                     const EpochParameters& epoch) const;

  /// Calls `visit(surface, offset)` for each image of a surface that acts on the `species`, and is nearer to
  /// `position` than `distance`. Of a mesh, it visits only the triangles where the distance has a local minimum, which
  /// are those that a ball could touch.
  void for_within(const Vec3& position, double distance, std::int32_t species, const BoxGeometry& geometry,
                  const std::function<void(const Surface&, const Vec3&)>& visit) const;

  /// The index of a closed mesh that acts on the `species`, and that has `position` on the side where no balls are.
  [[nodiscard]] std::optional<std::uint32_t> mesh_barring(const Vec3& position, std::int32_t species,
                                                          const BoxGeometry& geometry) const;

  /// Calls `visit(obstacle, distance)` wherever a ray crosses a mesh, without its periodic images. The distance is in
  /// units of `direction`.
  void for_crossings(const Vec3& point, const Vec3& direction,
                     const std::function<void(std::uint32_t, double)>& visit) const;

  /// What open_share() remembers from one call to the next.
  mutable OpenVolumeMemo open_volume_memo;

 private:
  using Cell = std::array<int, 3>;

  void size_grid(double count);
  void fill_grid();
  [[nodiscard]] Cell cell_of(const Vec3& point) const;
  [[nodiscard]] double clearance(const Vec3& position, const EpochParameters& epoch) const;

  /// Lowers `first` to the flight's first hit on a triangle.
  void hit_triangles(const Flight& flight, std::int32_t species, double from, double until,
                     const EpochParameters& epoch, SurfaceHit& first) const;
  void for_mesh_contacts(const Vec3& position, double distance, std::int32_t species, const BoxGeometry& geometry,
                         const std::function<void(const Surface&, const Vec3&)>& visit) const;

  /// These call `visit(cell's index, cell)` for each cell, and `visit(surface's index, shift)` for each surface, that
  /// may reach into the cuboid from `low` to `high`. The second may visit a surface twice.
  template <class Visit>
  void for_cells(const Vec3& low, const Vec3& high, const Visit& visit) const;
  template <class Visit>
  void for_candidates(const Vec3& low, const Vec3& high, const BoxGeometry& geometry, const Visit& visit) const;

  int dimensions_;
  Vec3 box_size_;
  std::vector<Obstacle> obstacles_;
  std::vector<Surface> surfaces_;
  TriangleTree tree_;
  /// The surfaces that have only one image.
  std::vector<std::uint32_t> unsorted_;
  /// The obstacles that are meshes with the balls inside them, and whether any mesh has the balls on one side alone.
  std::vector<std::uint32_t> mesh_containers_;
  bool has_closed_meshes_ = false;
  Vec3 low_{never, never, never};
  Vec3 high_{-never, -never, -never};
  double width_ = 0;
  Cell counts_{1, 1, 1};
  /// Where each cell's surfaces begin in `cell_surfaces_`, and then their end. Empty if there is no grid.
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> cell_surfaces_;
};

}  // namespace carom
