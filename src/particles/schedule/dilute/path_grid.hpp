#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "particles/schedule/dilute/path_search.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Finds the particles that may touch a given one within a stretch of time, in which each moves a cell or so.
///
/// Only relative motion matters here, and that is straight under gravity too. So paths are drawn in a frame that falls
/// freely, and that has the particles' mean velocity when the stretch begins.
class PathGrid {
 public:
  /// Whom a search must find. Where all particles search at once, it is enough that each finds those that are slower.
  enum class Whom : std::uint8_t { all, slower };

  /// `kernel` picks one of path_searches().
  PathGrid(const State& state, std::size_t kernel);

  /// Begins a stretch at `start`, and files every particle's path.
  void build(double start);
  [[nodiscard]] double end() const { return end_; }

  /// Files a particle's new flight in the place of its old one. Returns false, and leaves the grid in need of a
  /// build, if the flight is too fast for this stretch.
  bool refile(Index id);

  /// Leaves in the probe's `found` the particles that may touch this one within the stretch. Such a
  /// contact is with the periodic image that is nearest at middle().
  void search(Index id, Whom whom, PathProbe& probe) const;
  [[nodiscard]] double middle() const { return start_ + half_length_; }

  /// The filed paths. Searching for them in this order keeps their cells in the cache.
  [[nodiscard]] const PathCells& cells() const { return cells_; }

 private:
  using Cell = std::array<std::int64_t, 3>;

  void choose_length();
  void lay_out_cells();
  /// The mean number of paths in a cell, as a typical particle sees it in its own.
  [[nodiscard]] double file_all();
  /// Returns the cell. It `fills_holes` that removed paths have left, or a busy cell would grow with every event.
  std::size_t file(Index id, bool fills_holes);
  [[nodiscard]] Vec3 relative_velocity(Index id) const;
  [[nodiscard]] std::int64_t stored_cell(std::int64_t cell, int axis) const;
  /// Along a walled axis, the outermost cells also hold what lies beyond them.
  [[nodiscard]] std::int64_t cell_at(double place, int axis) const;

  struct Filed {
    Cell cell;
    std::uint32_t block;
    std::uint32_t lane;
  };

  bool find_hole(std::uint32_t cell, Filed& filed) const;
  void append_lane(std::uint32_t cell, Filed& filed);

  const State& state_;
  PathSearch search_;
  PathCells cells_;
  /// Where each particle's path is, by id.
  BigVector<Filed> filed_;

  double start_ = 0;
  double end_ = 0;
  double half_length_ = 0;
  Vec3 mean_velocity_{};
  /// The unit of length of the paths. It follows the density that the particles see around themselves.
  double width_ = never;
  Vec3 cell_size_{};
  Vec3 cells_per_length_{};
  /// The number of cells along each axis of the box, before folding and after.
  Cell unfolded_{1, 1, 1};
  Cell stored_{1, 1, 1};

  /// These three are in the paths' units: the largest speed along each axis, the largest speed that the stretch allows,
  /// and the largest radius.
  std::array<float, 3> top_speeds_{};
  double speed_limit_ = 0;
  float largest_radius_ = 0;
  /// What is added to each radius for the rounding of positions in double precision.
  double blur_ = 0;
};

}  // namespace carom
