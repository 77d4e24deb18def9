#include "analysis/wave_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/analysis_kernels.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

WaveVectors::WaveVectors(const BoxGeometry& geometry, double k_max, std::size_t bins)
    : is_closed_(geometry.period == Vec3{}),
      bin_width_(k_max / static_cast<double>(bins)),
      bins_(bins),
      slant_(geometry.tilt / geometry.size[0]) {
  for (int axis = 0; axis < geometry.dimensions; ++axis) {
    if (geometry.walled[axis] && !is_closed_) continue;
    axes_.push_back(axis);
    steps_[axis] = 2 * std::numbers::pi / geometry.size[axis];
  }
  // The lines run along the longest side, so that there are few of them.
  std::ranges::stable_sort(axes_, std::greater(), [&](int axis) { return steps_[axis]; });
  finest_ = steps_[axes_.back()];
  count_ = estimate_count();
  // A tilt shifts each line of vectors that runs along y within itself, and would turn any other.
  if (slant_ != 0) std::ranges::stable_partition(axes_, [](int axis) { return axis != 1; });
}

double WaveVectors::shortest() const { return is_closed_ ? std::sqrt(squared_norm(steps_)) : finest_; }

double WaveVectors::most_periods() const { return bin_width_ * static_cast<double>(bins_) / finest_; }

double WaveVectors::estimate_count() const {
  // A thin box has vectors along its long sides only, so this is the largest of the counts for a line, a disk and a
  // ball.
  const double k_max = bin_width_ * static_cast<double>(bins_);
  double cell = 1;
  double largest = 0;
  for (int rank = 1; rank <= std::ssize(axes_); ++rank) {
    cell *= steps_[axes_[axes_.size() - rank]];
    largest = std::max(largest, (rank == 1 ? 2 * k_max : ball_volume(k_max, rank)) / cell / 2);
  }
  return largest;
}

WaveVectors::Lines WaveVectors::lines_within(double length) const {
  Lines lines;
  for (std::size_t k = 0; k + 1 < axes_.size(); ++k) lines.reach[k] = floor_to_integer(length / steps_[axes_[k]]);
  return lines;
}

void WaveVectors::add_line(const Lines& lines, std::uint64_t line, std::size_t first, std::size_t end, std::size_t many,
                           double offset, std::vector<Wave>& waves) const {
  const auto side = static_cast<std::uint64_t>(2 * lines.reach[0] + 1);
  const std::array across{static_cast<std::int64_t>(line % side) - lines.reach[0],
                          static_cast<std::int64_t>(line / side) - lines.reach[1]};
  Wave wave{};
  double squared = 0;
  for (std::size_t k = 0; k + 1 < axes_.size(); ++k) {
    if (is_closed_ && across[k] == 0) return;
    wave.periods[axes_[k]] = static_cast<std::int32_t>(across[k]);
    const double component = static_cast<double>(across[k]) * steps_[axes_[k]];
    squared += component * component;
  }
  const double step = steps_[axes_.back()];
  // This vector of the line, which need not be a whole one, is at right angles to it.
  const double foot = wave.periods[0] * slant_;
  const auto periods_at = [&](std::size_t edge) {
    const double length = static_cast<double>(edge) * bin_width_;
    return floor_to_integer(std::sqrt(std::max(length * length - squared, 0.0)) / step + foot);
  };
  const std::int64_t lowest =
      !is_closed_ && line > lines.count() / 2 ? -floor_to_integer(-foot) : floor_to_integer(foot) + 1;
  std::int64_t from = std::max(periods_at(first), lowest);
  std::int64_t to = periods_at(end) + 1;
  // A line with too many gives a run of them. Its first and last candidate are usually outside the bins.
  if (const auto most = static_cast<std::int64_t>(many); to - from - 1 > most) {
    from += 1 + floor_to_integer(offset * static_cast<double>(to - from - most));
    to = from + most - 1;
  }
  for (std::int64_t n = from; n <= to; ++n) {
    const double component = (static_cast<double>(n) - foot) * step;
    wave.length = std::sqrt(squared + component * component);
    const double bin = wave.length / bin_width_;
    if (bin < static_cast<double>(first) || bin >= static_cast<double>(end)) continue;
    wave.periods[axes_.back()] = static_cast<std::int32_t>(n);
    wave.bin = static_cast<std::uint32_t>(bin);
    waves.push_back(wave);
  }
}

std::vector<WaveVectors::Wave> WaveVectors::choose(std::size_t most, double offset,
                                                   std::vector<std::uint64_t>& cursors) const {
  std::vector<Wave> waves;
  if (count() <= static_cast<double>(most)) {
    const Lines lines = lines_within(bin_width_ * static_cast<double>(bins_));
    for (std::uint64_t line = 0; line < lines.count(); ++line) add_line(lines, line, 0, bins_, INT32_MAX, 0, waves);
    return waves;
  }
  cursors.resize(bins_);
  for (std::size_t bin = 0; bin < bins_; ++bin) {
    // What the inner bins leave of their shares goes to the outer ones.
    const std::size_t share = std::max<std::size_t>((most - std::min(most, waves.size())) / (bins_ - bin), 1);
    const std::size_t wanted = waves.size() + share;
    const Lines lines = lines_within(bin_width_ * static_cast<double>(bin + 1));
    // A stride near the golden section scatters the lines evenly, and without a common factor it reaches them all.
    auto stride = static_cast<std::uint64_t>(static_cast<double>(lines.count()) / std::numbers::phi);
    while (std::gcd(stride, lines.count()) != 1) ++stride;
    for (std::uint64_t tried = 0; tried < lines.count() && waves.size() < wanted; ++tried) {
      cursors[bin] = (cursors[bin] + stride) % lines.count();
      add_line(lines, cursors[bin], bin, bin + 1, std::max(share, WaveColumns::longest), offset, waves);
    }
  }
  return waves;
}

}  // namespace carom
