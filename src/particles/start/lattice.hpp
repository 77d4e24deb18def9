#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "particles/start/site_domain.hpp"

namespace carom {

/// Sites on a rectangular grid that spans a domain's cuboid.
class Lattice {
 public:
  using Counts = std::array<std::int64_t, 3>;

  /// Which of the grid's points are sites.
  enum class Pattern : std::uint8_t {
    /// Every second, like one colour of a chessboard: at the right spacings, the triangular or face-centred lattice.
    staggered,
    /// Those whose three indices are all even or all odd.
    body_centred,
    simple
  };

  Lattice(const SiteDomain& domain, const Counts& points, Pattern pattern);

  /// So many rectangular unit cells, of two sites in two dimensions and four in three.
  static Lattice perfect(const SiteDomain& domain, const Counts& cells);

  /// Of those with at least `count` sites, the one whose sites are furthest apart. It is staggered unless only another
  /// pattern has them `least_spacing` apart, as happens with few sites.
  static Lattice fitted(const SiteDomain& domain, std::int64_t count, double least_spacing);

  [[nodiscard]] std::int64_t site_count() const;

  /// Between the nearest two sites.
  [[nodiscard]] double spacing() const;

  /// How far it is from the triangular or face-centred lattice, as a share of the spacing along an axis. Infinite for
  /// the other patterns.
  [[nodiscard]] double strain() const;

  [[nodiscard]] const SiteDomain& domain() const { return domain_; }

  /// Shares the room that balls of this diameter leave between the outer sites and the domain's edge too.
  void relax(double diameter);

  /// Row by row.
  [[nodiscard]] std::vector<Vec3> sites() const;

 private:
  static Lattice widest(const SiteDomain& domain, std::int64_t count, Pattern pattern);
  [[nodiscard]] double step(int axis) const;

  SiteDomain domain_;
  Counts points_;
  Pattern pattern_;
};

/// The proportions of a box that the perfect lattice fills without strain.
Vec3 perfect_lattice_shape(const Lattice::Counts& cells, int dimensions);

inline std::int64_t sites_per_cell(int dimensions) { return dimensions == 2 ? 2 : 4; }

}  // namespace carom
