#include "results/particles/frame_order.hpp"

#include <algorithm>
#include <cmath>

#include "particles/state/geometry.hpp"
#include "results/analysis_settings.hpp"

namespace carom {

OrderRule order_rule_of(const Value& scenario) {
  OrderRule rule;
  const std::optional<AnalysisSettings> settings = settings_of_analysis(scenario, "order");
  if (!settings) return rule;
  const auto read = [&]<class Number>(const char* key, double lowest, double highest, Number& into) {
    const auto given = settings->numbers.find(key);
    if (given != settings->numbers.end() && given->second >= lowest && given->second <= highest)
      into = static_cast<Number>(given->second);
  };
  // A stored scenario lacks the defaults of an analysis that runs in several stages.
  read("l", 1, 12, rule.degree);
  read("neighbours", 1, 100, rule.neighbours);
  read("cutoff", 1e-15, 1e15, rule.cutoff);
  read("solid_product", -1, 1, rule.solid_product);
  read("solid_bonds", 1, 100, rule.solid_bonds);
  return rule;
}

std::optional<LocalOrder> order_in_frame(std::span<const Particle> particles, const Box& box, OrderRule rule,
                                         Workers& workers) {
  if (particles.empty()) return std::nullopt;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double side = box.size[axis];
    // A wall that is displaced outwards lets centres out of the box.
    const double reach = is_periodic(box, axis) ? 2 * side : 1e6 * side;
    const auto is_near = [&](const Particle& particle) { return std::abs(particle.position[axis]) <= reach; };
    if (!(side > 1e-30 && side < 1e30) || !std::ranges::all_of(particles, is_near)) return std::nullopt;
  }
  const double room = volume_of(box.size, box.dimensions) / static_cast<double>(particles.size());
  if (rule.cutoff > 20 * cube_side(room, box.size, box.dimensions)) return std::nullopt;
  double diameters = 0;
  for (const Particle& particle : particles) diameters += 2 * particle.radius;
  rule.fit_to(box, diameters / static_cast<double>(particles.size()));
  return local_order(particles, geometry_of(box), rule, workers);
}

}  // namespace carom
