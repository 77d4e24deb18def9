#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"
#include "core/big_vector.hpp"
#include "core/workers.hpp"

namespace carom {

struct AnalysisKernels;

/// The centres that a search has found. Each thread keeps one, and uses it again for every search.
class Neighbours {
 public:
  Neighbours();

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t place(std::size_t k) const { return static_cast<std::size_t>(places_[k]); }
  [[nodiscard]] double squared_distance(std::size_t k) const { return squares_[k]; }

  /// The bin of each distance, among so many equal `bins`. The span lasts until the next call.
  std::span<const std::int32_t> bins(double bins_per_length, std::size_t bins);

 private:
  friend class NeighbourGrid;

  const AnalysisKernels* kernels_;
  std::size_t size_ = 0;
  std::vector<double> squares_;
  std::vector<std::int32_t> places_;
  /// The periodic images of the point that was searched around, and from which of them each neighbour was seen.
  std::vector<std::uint32_t> images_;
  std::vector<Vec3> centres_;
  /// The first and the last place of each stretch of candidates.
  std::vector<std::array<std::uint32_t, 2>> stretches_;
  std::vector<std::int32_t> bins_;
  /// How far the last search for the nearest had to reach. The next begins there.
  double reach_ = 0;
};

/// The particles' centres, sorted so that those near a point can be found. A particle's index in this order is its
/// place. The order, and with it that of every search's results, depends on the positions alone.
///
/// The centres are sorted into rows along x, and each row into one cell more than it has centres. So the candidates of
/// a row are one stretch of memory, which suits vector lanes, and a drop in a large box costs no more than a full box.
class NeighbourGrid {
 public:
  static constexpr double bytes_a_particle = 110;

  /// Searches may have any radius, but are fastest at `usual_radius`. Zero stands for that of a few neighbours.
  NeighbourGrid(std::span<const Particle> particles, const BoxGeometry& geometry, double usual_radius,
                Workers& workers);

  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] std::size_t id(std::size_t place) const { return ids_[place]; }

  /// Finds all other centres that are closer than `radius`. Each periodic image counts as a neighbour of its own.
  void find(std::size_t place, double radius, Neighbours& found) const { search(place, radius, 0, found); }
  /// Finds only those with a later place, so that going through all places gives each pair once.
  void find_later(std::size_t place, double radius, Neighbours& found) const {
    search(place, radius, place + 1, found);
  }
  /// Finds the `count` nearest, or all if a closed box has fewer. Of equally distant ones, the first found are kept.
  void find_nearest(std::size_t place, std::size_t count, Neighbours& found) const;

  /// The vector to the neighbour with the index `k`.
  [[nodiscard]] Vec3 offset(const Neighbours& found, std::size_t k) const {
    return position(found.place(k)) - found.centres_[found.images_[k]];
  }

 private:
  struct Centre {
    Vec3 position;
    std::uint32_t id;
  };

  struct Row {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    double low = 0;
    double cells_per_length = 0;

    [[nodiscard]] std::uint32_t cell_of(double x) const;
  };

  [[nodiscard]] Vec3 position(std::size_t place) const {
    return {coordinates_[0][place], coordinates_[1][place], coordinates_[2][place]};
  }
  [[nodiscard]] std::int64_t row_along(int axis, double coordinate) const;

  void measure(std::span<const Particle> particles, double usual_radius, Workers& workers);
  BigVector<Centre> sort_into_rows(std::span<const Particle> particles, Workers& workers);
  void sort_row(std::size_t index, std::span<const Centre> centres);

  void search(std::size_t place, double radius, std::size_t first_place, Neighbours& found) const;
  void search_image(const Vec3& centre, double radius, std::size_t first_place, std::uint32_t own,
                    Neighbours& found) const;

  int dimensions_;
  Vec3 period_;
  Vec3 inverse_period_;
  double tilt_;
  /// The corners of the cuboid that holds all centres, and their mean spacing in it.
  Vec3 low_{};
  Vec3 high_{};
  double spacing_ = 1;
  double row_width_ = 1;
  double rows_per_length_ = 1;
  /// The number of rows along y and z, at the indices 1 and 2.
  std::array<std::int64_t, 3> row_counts_{1, 1, 1};
  std::vector<Row> rows_;
  /// The first place of each cell. A row's cells begin at its first place plus twice its index, and are followed by its
  /// end.
  BigVector<std::uint32_t> cells_;
  /// These have room for a last vector that is only partly used.
  std::array<BigVector<double>, 3> coordinates_;
  BigVector<std::uint32_t> ids_;
};

}  // namespace carom
