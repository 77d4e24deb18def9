#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "collide/flight.hpp"
#include "core/big_vector.hpp"

namespace carom {

/// Finds overlaps among balls at rest, which are added one by one while a start is made or checked. It is a spatial
/// hash, so its memory depends on the number of balls and not on the size of the box. It has a level of cells for each
/// doubling of the radius, so that very different sizes can mix. A search is quick as long as no stored ball is much
/// smaller than the one searched for, so add the large balls first.
class OverlapGrid {
 public:
  /// Makes room for about `expected` balls, none larger than `largest_radius`. Periodic axes and contact distances come
  /// from the `geometry`.
  OverlapGrid(BoxGeometry geometry, std::size_t expected, double largest_radius);

  void add(const Vec3& position, double radius, std::int32_t species, std::uint32_t id);

  /// The id of a stored ball that the given ball would overlap by more than rounding, if there is one. The
  /// `bonded` balls do not count.
  [[nodiscard]] std::optional<std::uint32_t> find_overlap(const Vec3& position, double radius, std::int32_t species,
                                                          std::span<const std::uint32_t> bonded = {}) const;

  /// Calls `visit(id)` for every stored ball that the given ball would overlap. A ball may be visited more than once.
  void for_overlaps(const Vec3& position, double radius, std::int32_t species,
                    const std::function<void(std::uint32_t)>& visit) const;

 private:
  using Cell = std::array<std::int64_t, 3>;
  static constexpr std::uint32_t none = UINT32_MAX;
  /// So many balls are quicker to try one by one, and are not filed in cells.
  static constexpr std::size_t few = 16;

  struct Ball {
    Vec3 position;
    double radius;
    std::int32_t species;
    std::uint32_t id;
    /// The next ball in the same bucket of the hash table, or `none`.
    std::uint32_t next;
  };

  struct Level {
    double largest_radius = 0;
    Cell counts{1, 1, 1};
    Vec3 cells_per_length{};
    std::vector<std::uint32_t> balls;
  };

  void file(std::uint32_t at);
  [[nodiscard]] std::span<const Ball> unfiled() const { return {balls_.data(), levels_.empty() ? balls_.size() : 0}; }
  [[nodiscard]] std::size_t bucket_of(const Level& level, Cell cell) const;
  /// The cell along x in a tilted box, for a `row` of cells along y that may lie beyond the side.
  [[nodiscard]] std::int64_t column_of(const Level& level, double x, std::int64_t row) const;
  [[nodiscard]] bool overlaps(const Ball& ball, const Ball& probe) const;

  /// The id of the first ball of this level that lies near the `probe` and satisfies `is_wanted`.
  template <class Predicate>
  std::optional<std::uint32_t> search_level(const Level& level, const Ball& probe, const Predicate& is_wanted) const;

  BoxGeometry geometry_;
  double largest_radius_;
  std::vector<Level> levels_;
  BigVector<Ball> balls_;
  BigVector<std::uint32_t> heads_;
};

}  // namespace carom
