#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "collide/box_geometry.hpp"

namespace carom {

/// The wave vectors that fit a box, sorted into bins of their length. Of two opposite vectors it has only one.
///
/// They lie along the periodic axes. A box without any has those with no zero component, since the empty layers at its
/// walls would scatter into the others. Those of a tilted box are its reciprocal lattice, whose periods are counted
/// along the box's own edges.
class WaveVectors {
 public:
  struct Wave {
    /// The number of periods along each axis.
    std::array<std::int32_t, 3> periods;
    std::uint32_t bin;
    double length;
  };

  WaveVectors(const BoxGeometry& geometry, double k_max, std::size_t bins);

  [[nodiscard]] double shortest() const;
  /// The most periods that a vector has along one axis.
  [[nodiscard]] double most_periods() const;
  /// Consecutive vectors often differ by just one period along this axis.
  [[nodiscard]] int axis_of_runs() const { return axes_.back(); }
  /// About how many there are.
  [[nodiscard]] double count() const { return count_; }

  /// All vectors if there are no more than the `most`, and otherwise an equal share of that number from each bin. Each
  /// bin goes through its vectors in a scattered order, and its cursor says how far it has got. So consecutive calls
  /// take them all in turn. Where a line of vectors is thinned out, the random `offset` in [0, 1) says which stay.
  [[nodiscard]] std::vector<Wave> choose(std::size_t most, double offset, std::vector<std::uint64_t>& cursors) const;

 private:
  /// The vectors form lines along the last of the `axes_`. These are the lines that come within a length of the origin.
  struct Lines {
    std::array<std::int64_t, 2> reach{};

    [[nodiscard]] std::uint64_t count() const { return (2 * reach[0] + 1) * (2 * reach[1] + 1); }
  };

  [[nodiscard]] double estimate_count() const;
  [[nodiscard]] Lines lines_within(double length) const;

  /// Appends the vectors of one line that lie in the bins from `first` to before `end`, or about so `many` of them.
  void add_line(const Lines& lines, std::uint64_t line, std::size_t first, std::size_t end, std::size_t many,
                double offset, std::vector<Wave>& waves) const;

  std::vector<int> axes_;
  bool is_closed_;
  /// 2 pi over each side.
  Vec3 steps_{};
  double bin_width_;
  std::size_t bins_;
  /// The tilt, as a share of the side along x.
  double slant_;
  /// The least of the `steps_`.
  double finest_ = 0;
  double count_ = 0;
};

}  // namespace carom
