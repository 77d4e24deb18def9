#include "particles/start/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "particles/geometry.hpp"

namespace carom {
namespace {

/// Staggering closes round a periodic axis only with an even number of points, or with one.
std::int64_t usable_count(std::int64_t points, bool wraps, bool staggered) {
  return wraps && staggered && points > 1 ? points + points % 2 : points;
}

}  // namespace

Lattice::Lattice(const SiteDomain& domain, const Counts& points, bool staggered)
    : domain_(domain), points_(points), staggered_(staggered) {}

Lattice Lattice::perfect(const SiteDomain& domain, const Counts& cells) {
  return {domain, {2 * cells[0], 2 * cells[1], domain.dimensions == 2 ? 1 : 2 * cells[2]}, true};
}

Lattice Lattice::fitted(const SiteDomain& domain, std::int64_t count) {
  // Every count is tried along the shorter axes, up to well past what a cubic grid would have. The longest axis takes
  // what is then needed.
  std::array<int, 3> axes{0, 1, 2};
  const Vec3 extent = domain.high - domain.low;
  std::stable_sort(axes.begin(), axes.begin() + domain.dimensions, [&](int a, int b) { return extent[a] > extent[b]; });
  const auto most_along = [&](int rank) -> std::int64_t {
    if (rank >= domain.dimensions || extent[axes[rank]] == 0) return 1;
    std::int64_t root = 1;
    while ((rank == 1 ? root * root : root * root * root) < count) ++root;
    return 2 * root + 2;
  };
  const std::int64_t most_thin = most_along(2);
  const std::int64_t most_middle = most_along(1);

  std::optional<Lattice> best;
  for (const bool staggered : {true, false}) {
    const std::int64_t points = staggered ? 2 * count - 1 : count;
    for (std::int64_t thin = 1; thin <= most_thin; ++thin) {
      for (std::int64_t middle = 1; middle <= most_middle && thin * (middle - 2) <= points; ++middle) {
        Counts counts{};
        counts[axes[2]] = usable_count(thin, domain.wraps[axes[2]], staggered);
        counts[axes[1]] = usable_count(middle, domain.wraps[axes[1]], staggered);
        const std::int64_t per_layer = counts[axes[1]] * counts[axes[2]];
        counts[axes[0]] = usable_count((points + per_layer - 1) / per_layer, domain.wraps[axes[0]], staggered);
        const Lattice lattice(domain, counts, staggered);
        if (!best || lattice.spacing() > best->spacing()) best = lattice;
      }
    }
  }
  return best.value();
}

std::int64_t Lattice::site_count() const {
  const std::int64_t points = points_[0] * points_[1] * points_[2];
  return staggered_ ? (points + 1) / 2 : points;
}

double Lattice::step(int axis) const {
  if (points_[axis] == 1) return never;
  const std::int64_t steps = domain_.wraps[axis] ? points_[axis] : points_[axis] - 1;
  return (domain_.high[axis] - domain_.low[axis]) / static_cast<double>(steps);
}

double Lattice::spacing() const {
  double squared = never;
  for (int axis = 0; axis < 3; ++axis) {
    const double along = step(axis) * step(axis);
    if (!staggered_) {
      squared = std::min(squared, along);
      continue;
    }
    if (points_[axis] > 2) squared = std::min(squared, 4 * along);
    const double across = step((axis + 1) % 3);
    squared = std::min(squared, along + across * across);
  }
  return std::sqrt(squared);
}

void Lattice::relax(double diameter) {
  const SiteDomain tight = domain_;
  const auto inset_by = [&](double inset) {
    for (int axis = 0; axis < domain_.dimensions; ++axis) {
      const double moved = domain_.wraps[axis] ? 0 : std::min(inset, (tight.high[axis] - tight.low[axis]) / 2);
      domain_.low[axis] = tight.low[axis] + moved;
      domain_.high[axis] = tight.high[axis] - moved;
    }
  };
  // Bisects for the inset that is half the gap between neighbours.
  double fits = 0;
  double too_much = longest_side(tight.high - tight.low, tight.dimensions) / 2;
  for (int halving = 0; halving < 40; ++halving) {
    const double inset = (fits + too_much) / 2;
    inset_by(inset);
    (spacing() - diameter >= 2 * inset ? fits : too_much) = inset;
  }
  inset_by(fits);
}

std::vector<Vec3> Lattice::sites() const {
  const auto coordinate = [&](int axis, std::int64_t point) {
    if (points_[axis] == 1) return (domain_.low[axis] + domain_.high[axis]) / 2;
    return domain_.low[axis] + (static_cast<double>(point) + (domain_.wraps[axis] ? 0.5 : 0.0)) * step(axis);
  };
  std::vector<Vec3> all;
  all.reserve(static_cast<std::size_t>(site_count()));
  for (std::int64_t z = 0; z < points_[2]; ++z) {
    for (std::int64_t y = 0; y < points_[1]; ++y) {
      for (std::int64_t x = staggered_ ? (y + z) % 2 : 0; x < points_[0]; x += staggered_ ? 2 : 1) {
        all.push_back({coordinate(0, x), coordinate(1, y), coordinate(2, z)});
      }
    }
  }
  return all;
}

Vec3 perfect_lattice_shape(const Lattice::Counts& cells, int dimensions) {
  const Vec3 counts{static_cast<double>(cells[0]), static_cast<double>(cells[1]), static_cast<double>(cells[2])};
  return dimensions == 2 ? Vec3{counts[0], counts[1] * std::numbers::sqrt3, 0} : counts;
}

}  // namespace carom
