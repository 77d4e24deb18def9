#include "analysis/flow_fit.hpp"

#include <algorithm>
#include <array>

namespace carom {
namespace {

/// The flow is a combination of three terms: 1, the place and the time. The sums are the count, the terms' products
/// with each other, and then for each component its products with the terms and with itself.
constexpr std::size_t flow_terms = 3;
constexpr std::size_t first_of_components = 7;

}  // namespace

void FlowFit::add(double mass, const Vec3& velocity, double place, double time, std::span<double> sums) {
  const std::array terms{1.0, place, time};
  std::size_t at = 0;
  ++sums[at++];
  for (std::size_t row = 0; row < flow_terms; ++row) {
    for (std::size_t column = row; column < flow_terms; ++column) sums[at++] += mass * terms[row] * terms[column];
  }
  for (const double component : velocity) {
    for (const double term : terms) sums[at++] += mass * component * term;
    sums[at++] += mass * component * component;
  }
}

FlowFit::FlowFit(std::span<const double> sums) : freedoms_(sums[0]) {
  // Gaussian elimination takes one term after another out of the symmetric matrix of products. What it leaves of the
  // last entry is the residual.
  for (std::size_t component = 0; component < 3; ++component) {
    const std::span own = sums.subspan(first_of_components + component * (flow_terms + 1));
    std::array<std::array<double, flow_terms + 1>, flow_terms + 1> products{{{sums[1], sums[2], sums[3], own[0]},
                                                                             {0, sums[4], sums[5], own[1]},
                                                                             {0, 0, sums[6], own[2]},
                                                                             {0, 0, 0, own[3]}}};
    const std::array squares{sums[1], sums[4], sums[6]};
    for (std::size_t term = 0; term < flow_terms; ++term) {
      // A term that the earlier ones explain, as the time does in a single sample, is left out.
      if (!(products[term][term] > 1e-10 * squares[term])) continue;
      if (component == 0 && term > 0) --freedoms_;
      for (std::size_t row = term + 1; row <= flow_terms; ++row) {
        for (std::size_t column = row; column <= flow_terms; ++column)
          products[row][column] -= products[term][row] / products[term][term] * products[term][column];
      }
    }
    heat_[component] = std::max(products[flow_terms][flow_terms], 0.0);
  }
}

}  // namespace carom
