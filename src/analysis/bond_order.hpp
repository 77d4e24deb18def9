#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/analysis_kernels.hpp"
#include "analysis/neighbour_grid.hpp"

namespace carom {

/// Which order is measured, and among which neighbours.
struct OrderRule {
  /// The symmetry in two dimensions, or the degree of the spherical harmonics in three.
  int degree = 6;
  /// The neighbours are the nearest so many, or, if this is zero, all within the `cutoff`.
  std::size_t neighbours = 0;
  double cutoff = 0;
  /// A bond is solid if the normalised product of its ends' order exceeds this. A particle with so many solid bonds is
  /// crystalline (ten Wolde, Ruiz-Montero and Frenkel, 1996).
  double solid_product = 0.7;
  std::size_t solid_bonds = 6;

  /// For spheres in a single layer, the axis across it, and otherwise -1.
  int layer_axis = -1;

  /// Whether the order is psi_l, of the bonds' directions in a plane, and not Q_l.
  [[nodiscard]] bool is_planar(int dimensions) const { return dimensions == 2 || layer_axis >= 0; }

  /// Completes the rule for a box with balls of this mean `diameter`. If it has neither `neighbours` nor a `cutoff`,
  /// they are as many as in the closest packings, or in a square lattice for the fourfold order in a plane.
  void fit_to(const Box& box, double diameter);
};

/// The bond-orientational order of every particle in one snapshot: psi_l in two dimensions, and Steinhardt's q_lm in
/// three. Each is kept as a real vector, whose length is |psi_l| or Q_l. Particles go by their places in the grid.
class BondOrder {
 public:
  /// The order of one degree, averaged over the particles: the length of the mean vector, and the mean length.
  struct Means {
    double global = 0;
    double local = 0;
  };

  /// For the `other_degrees`, only the means are kept.
  BondOrder(const NeighbourGrid& grid, int dimensions, const OrderRule& rule, std::span<const int> other_degrees,
            Workers& workers);

  static double bytes_a_particle(const OrderRule& rule) {
    return 8 * (2.0 * rule.degree + 2) + 4 * (rule.neighbours > 0 ? static_cast<double>(rule.neighbours) + 1 : 60);
  }

  /// Those of the rule's degree, and then those of the others.
  [[nodiscard]] std::span<const Means> means() const { return means_; }

  [[nodiscard]] double local(std::size_t place) const { return lengths_[place]; }
  [[nodiscard]] double product(std::size_t place, std::size_t other) const;
  [[nodiscard]] bool is_crystalline(std::size_t place) const;

 private:
  /// The neighbours of the particles of one block of places.
  struct Bonds {
    std::vector<std::uint32_t> ends;
    std::vector<std::uint32_t> others;
  };

  void find_bonds(const NeighbourGrid& grid, std::size_t first, std::size_t count, Neighbours& found,
                  BondColumns& columns);

  OrderRule rule_;
  std::size_t components_;
  BigVector<double> vectors_;
  BigVector<double> lengths_;
  std::vector<Bonds> blocks_;
  std::vector<Means> means_;
};

/// |psi_l| or Q_l of each particle, and whether it is crystalline, by id.
struct LocalOrder {
  std::vector<double> order;
  std::vector<std::uint8_t> is_crystalline;
};

LocalOrder local_order(std::span<const Particle> particles, const BoxGeometry& geometry, const OrderRule& rule,
                       Workers& workers);

}  // namespace carom
