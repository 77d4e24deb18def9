#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "carom/particles/obstacle.hpp"
#include "collide/flight.hpp"
#include "collide/surface.hpp"

namespace carom {

/// A particle's hit on one periodic image of a surface.
struct SurfaceHit {
  double time = never;
  std::uint32_t surface = 0;
  Vec3 shift{};
  /// The fields are in the order by which hits are ranked, so this also settles ties in time.
  auto operator<=>(const SurfaceHit&) const = default;
};

/// All obstacles, in a grid over the cuboid that holds them. A search follows a flight through it, so its cost depends
/// on how far the particle flies and not on how many obstacles there are. Planes are tried at every search.
class ObstacleField {
 public:
  ObstacleField(std::span<const Obstacle> obstacles, const BoxGeometry& box);

  [[nodiscard]] std::span<const Obstacle> obstacles() const { return obstacles_; }
  [[nodiscard]] std::span<const Surface> surfaces() const { return surfaces_; }

  /// Returns the flight's first hit, given that it has none before `from`. A hit after `until` may be missed.
  [[nodiscard]] SurfaceHit first_hit(const Flight& flight, std::int32_t species, double from, double until,
                                     const EpochParameters& epoch) const;

  /// Calls `visit(surface, offset)` for each image of a surface that acts on the `species`, and is nearer to
  /// `position` than `distance`.
  void for_within(const Vec3& position, double distance, std::int32_t species, const BoxGeometry& geometry,
                  const std::function<void(const Surface&, const Vec3&)>& visit) const;

 private:
  using Cell = std::array<int, 3>;

  void fill_grid();
  [[nodiscard]] Cell cell_of(const Vec3& point) const;
  [[nodiscard]] double clearance(const Vec3& position, const EpochParameters& epoch) const;

  /// These call `visit(cell's index, cell)` for each cell, and `visit(surface's index, shift)` for each surface, that
  /// may reach into the cuboid from `low` to `high`. The second leaves out planes, and may visit a surface twice.
  template <class Visit>
  void for_cells(const Vec3& low, const Vec3& high, const Visit& visit) const;
  template <class Visit>
  void for_candidates(const Vec3& low, const Vec3& high, const BoxGeometry& geometry, const Visit& visit) const;

  int dimensions_;
  std::vector<Obstacle> obstacles_;
  std::vector<Surface> surfaces_;
  std::vector<std::uint32_t> planes_;
  Vec3 low_{never, never, never};
  Vec3 high_{-never, -never, -never};
  double width_ = 0;
  Cell counts_{1, 1, 1};
  /// Where each cell's surfaces begin in `cell_surfaces_`, and then their end. Empty if there are only planes.
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> cell_surfaces_;
};

}  // namespace carom
