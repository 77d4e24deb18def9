#include "analysis/bond_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/block_series.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

double factorial(int n) {
  double product = 1;
  for (int factor = 2; factor <= n; ++factor) product *= factor;
  return product;
}

/// In Schmidt's normalisation, the squares of the real harmonics of one degree add up to 1 in every direction. The
/// factor in z is the m-th derivative of Legendre's polynomial, from Rodrigues' formula.
Harmonics harmonics_of(int degree, bool is_planar) {
  Harmonics harmonics{degree};
  for (int m = 0; m <= degree && !is_planar; ++m) {
    const double scale =
        std::ldexp(std::sqrt((m == 0 ? 1 : 2) * factorial(degree - m) / factorial(degree + m)), -degree);
    std::vector<double>& coefficients = harmonics.polynomials.emplace_back();
    for (int k = 0; degree - 2 * k >= m; ++k) {
      coefficients.push_back((k % 2 == 0 ? scale : -scale) * factorial(2 * degree - 2 * k) /
                             (factorial(k) * factorial(degree - k) * factorial(degree - 2 * k - m)));
    }
  }
  return harmonics;
}

/// Turns sums over bonds into means, and gives their lengths. It adds each column's vector and length to the `totals`.
BondColumns::Column average_over_bonds(std::span<BondColumns::Column> sums, const BondColumns::Column& weights,
                                       std::span<BondColumns::Column> totals) {
  BondColumns::Column lengths{};
  for (std::size_t component = 0; component < sums.size(); ++component) {
    for (std::size_t k = 0; k < BondColumns::width; ++k) {
      const double mean = sums[component][k] *= weights[k];
      lengths[k] += mean * mean;
      totals[component][k] += mean;
    }
  }
  for (double& length : lengths) length = std::sqrt(length);
  add_to(totals.back(), lengths);
  return lengths;
}

}  // namespace

void OrderRule::fit_to(const Box& box, double diameter) {
  // All bonds in a layer have much the same spherical harmonics, so even a gas would count as a crystal by those. A
  // second layer fits from 1 + sqrt(1/2) diameters on.
  for (int axis = 0; axis < 3 && box.dimensions == 3; ++axis) {
    if (is_walled(box, axis) && box.size[axis] < 1.7 * diameter) layer_axis = axis;
  }
  const std::size_t in_plane = degree == 4 ? 4 : 6;
  if (neighbours == 0 && cutoff == 0) neighbours = is_planar(box.dimensions) ? in_plane : 12;
  if (neighbours > 0) solid_bonds = std::min(solid_bonds, neighbours);
}

BondOrder::BondOrder(const NeighbourGrid& grid, int dimensions, const OrderRule& rule,
                     std::span<const int> other_degrees, Workers& workers)
    : rule_(rule),
      components_(harmonics_of(rule.degree, rule.is_planar(dimensions)).components()),
      vectors_(grid.size() * components_),
      lengths_(grid.size()),
      blocks_(Workers::block_count(grid.size())) {
  std::vector<Harmonics> degrees{harmonics_of(rule.degree, rule.is_planar(dimensions))};
  for (const int degree : other_degrees) degrees.push_back(harmonics_of(degree, rule.is_planar(dimensions)));
  // Each degree has a total for each component, and then one for the length.
  std::vector<std::size_t> starts{0};
  for (const Harmonics& harmonics : degrees) starts.push_back(starts.back() + harmonics.components() + 1);
  std::vector<double> totals(blocks_.size() * starts.back());

  workers.for_blocks(grid.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    const Bonds& bonds = blocks_[begin / Workers::block_size];
    Neighbours found;
    BondColumns columns;
    std::vector<BondColumns::Column> sums(starts.back());
    std::vector<BondColumns::Column> own_totals(starts.back());
    for (std::size_t first = begin; first < end; first += BondColumns::width) {
      const std::size_t count = std::min(BondColumns::width, end - first);
      find_bonds(grid, first, count, found, columns);
      BondColumns::Column weights{};
      for (std::size_t k = 0; k < count; ++k)
        weights[k] = 1.0 / std::max(bonds.ends[first - begin + k + 1] - bonds.ends[first - begin + k], 1U);
      // The rule's own degree comes last, so that its vectors are left in `sums`.
      BondColumns::Column lengths{};
      for (std::size_t index = degrees.size(); index-- > 0;) {
        const std::span own = std::span(sums).first(degrees[index].components());
        analysis_kernels().sum_harmonics(columns, degrees[index], own);
        lengths = average_over_bonds(own, weights, std::span(own_totals).subspan(starts[index], own.size() + 1));
      }
      std::copy_n(lengths.begin(), count, &lengths_[first]);
      for (std::size_t k = 0; k < count; ++k) {
        for (std::size_t component = 0; component < components_; ++component)
          vectors_[(first + k) * components_ + component] = sums[component][k];
      }
    }
    for (std::size_t at = begin / Workers::block_size * starts.back(); const BondColumns::Column& column : own_totals)
      totals[at++] = std::accumulate(column.begin(), column.end(), 0.0);
  });

  for (std::size_t at = starts.back(); at < totals.size(); ++at) totals[at % starts.back()] += totals[at];
  const auto count = static_cast<double>(grid.size());
  for (std::size_t index = 0; index < degrees.size(); ++index) {
    const std::span vector = std::span(totals).subspan(starts[index], degrees[index].components());
    means_.push_back({std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0)) / count,
                      totals[starts[index + 1] - 1] / count});
  }
}

void BondOrder::find_bonds(const NeighbourGrid& grid, std::size_t first, std::size_t count, Neighbours& found,
                           BondColumns& columns) {
  Bonds& bonds = blocks_[first / Workers::block_size];
  if (bonds.ends.empty()) {
    bonds.ends.push_back(0);
    bonds.others.reserve(rule_.neighbours * std::min(Workers::block_size, grid.size() - first));
  }
  columns.offsets.clear();
  for (std::size_t column = 0; column < count; ++column) {
    if (rule_.neighbours > 0) {
      grid.find_nearest(first + column, rule_.neighbours, found);
    } else {
      grid.find(first + column, rule_.cutoff, found);
    }
    if (columns.offsets.size() < found.size()) columns.offsets.resize(found.size());
    for (std::size_t k = 0; k < found.size(); ++k) {
      Vec3 offset = grid.offset(found, k);
      if (rule_.layer_axis >= 0) offset = {offset[(rule_.layer_axis + 1) % 3], offset[(rule_.layer_axis + 2) % 3], 0};
      for (int axis = 0; axis < 3; ++axis) columns.offsets[k][axis][column] = offset[axis];
      bonds.others.push_back(static_cast<std::uint32_t>(found.place(k)));
    }
    bonds.ends.push_back(static_cast<std::uint32_t>(bonds.others.size()));
  }
}

double BondOrder::product(std::size_t place, std::size_t other) const {
  const double* const a = &vectors_[place * components_];
  const double* const b = &vectors_[other * components_];
  // Two sums run side by side, and fit one vector register.
  std::array<double, 2> sums{components_ % 2 == 1 ? a[components_ - 1] * b[components_ - 1] : 0, 0};
  for (std::size_t k = 0; k + 1 < components_; k += 2) {
    sums[0] += a[k] * b[k];
    sums[1] += a[k + 1] * b[k + 1];
  }
  return sums[0] + sums[1];
}

bool BondOrder::is_crystalline(std::size_t place) const {
  const Bonds& bonds = blocks_[place / Workers::block_size];
  const std::size_t own = place % Workers::block_size;
  std::size_t solid = 0;
  // The count ends as soon as it is decided.
  for (std::size_t at = bonds.ends[own], end = bonds.ends[own + 1];
       solid < rule_.solid_bonds && solid + (end - at) >= rule_.solid_bonds; ++at) {
    const std::size_t other = bonds.others[at];
    solid += product(place, other) > rule_.solid_product * lengths_[place] * lengths_[other] ? 1 : 0;
  }
  return solid >= rule_.solid_bonds;
}

LocalOrder local_order(std::span<const Particle> particles, const BoxGeometry& geometry, const OrderRule& rule,
                       Workers& workers) {
  if (particles.empty()) return {};
  const NeighbourGrid grid(particles, geometry, rule.cutoff, workers);
  const BondOrder order(grid, geometry.dimensions, rule, {}, workers);
  LocalOrder local{std::vector<double>(grid.size()), std::vector<std::uint8_t>(grid.size())};
  workers.for_each(grid.size(), [&](std::size_t place) {
    local.order[grid.id(place)] = order.local(place);
    local.is_crystalline[grid.id(place)] = order.is_crystalline(place) ? 1 : 0;
  });
  return local;
}

}  // namespace carom
