#include "equations/running/bridge.hpp"

#include <algorithm>
#include <cmath>

namespace carom::equations {

Bridge::Bridge(Workspace& work, const Regime& regime, double tolerance)
    : work_(work), regime_(regime), tolerance_(std::max(tolerance, 0x1p-49)), guards_(regime.gaps()) {
  std::vector<NodeId> watched;
  watched.reserve(guards_.size());
  for (const hybrid::Equations::Gap& guard : guards_) {
    watched.push_back((work.graph.node(guard.watch) * work.graph.node(guard.value)).id);
  }
  gaps_ = work.prepare(watched);
}

Bridge::Vector Bridge::rates_at(const Vector& state) {
  for (std::size_t flow = 0; flow < state.size(); ++flow) work_[regime_.flows[flow].symbol] = state[flow];
  work_.run(regime_.rates.tape);
  Vector rates;
  for (const Slot rate : regime_.rates.results) rates.push_back(work_[rate]);
  return rates;
}

Bridge::Vector Bridge::runge_kutta(const Vector& from, const Vector& first_rates, double length) {
  const auto moved = [](Vector state, double factor, const Vector& rates) {
    for (std::size_t flow = 0; flow < state.size(); ++flow) state[flow] += factor * rates[flow];
    return state;
  };
  const Vector second = rates_at(moved(from, length / 2, first_rates));
  const Vector third = rates_at(moved(from, length / 2, second));
  const Vector fourth = rates_at(moved(from, length, third));
  Vector sum = first_rates;
  for (std::size_t flow = 0; flow < sum.size(); ++flow) sum[flow] += 2 * (second[flow] + third[flow]) + fourth[flow];
  return moved(from, length / 6, sum);
}

Bridge::Vector Bridge::state_after(double duration) {
  if (duration == 0) return start_;
  const Vector middle = runge_kutta(start_, start_rates_, duration / 2);
  return runge_kutta(middle, rates_at(middle), duration / 2);
}

void Bridge::move_by(double duration) {
  const Vector state = state_after(duration);
  for (std::size_t flow = 0; flow < state.size(); ++flow) {
    const std::size_t symbol = regime_.flows[flow].symbol;
    work_[symbol] = state[flow];
    work_.errors[symbol] = std::max(start_errors_[flow], Inexact::variable_rounding * std::abs(state[flow]) +
                                                             tolerance_ * std::abs(state[flow] - start_[flow]));
  }
}

bool Bridge::is_accurate(double length) {
  const Vector whole = runge_kutta(start_, start_rates_, length);
  const Vector halved = state_after(length);
  for (std::size_t flow = 0; flow < whole.size(); ++flow) {
    const double size = std::max({std::abs(start_[flow]), std::abs(halved[flow]), 1e-150});
    const bool is_close = std::abs(whole[flow] - halved[flow]) <= tolerance_ * size + 4 * length * noise_[flow];
    if (!is_close || !std::isfinite(halved[flow])) return false;
  }
  return has_rates_;
}

/// At a singularity the relative error may not fall however short the step is. The shortest step is taken all the same
/// if its whole effect is negligible, which is so beside a branch point and where a rate is 0/0, but not at a pole.
bool Bridge::passes_singularity(double length, double time) {
  const Vector end = state_after(length);
  if (!std::ranges::all_of(end, [](double value) { return std::isfinite(value); })) return false;
  if (!has_rates_) {
    // Steps from t = 0 are so short that a rate such as 1/sqrt(t) can pass too.
    const double shrinking = time == 0 ? 3 : 8;
    const Vector nearer = state_after(length / 16);
    for (std::size_t flow = 0; flow < end.size(); ++flow) {
      const double rounding = Inexact::variable_rounding * std::abs(end[flow]);
      if (!(shrinking * (std::abs(nearer[flow] - start_[flow]) - rounding) <= std::abs(end[flow] - start_[flow])))
        return false;
    }
    return true;
  }
  const Vector gaps = gaps_at(end);
  for (std::size_t gauge = 0; gauge < regime_.plan.gauges.size(); ++gauge) {
    const Surface& surface = regime_.plan.gauges[gauge].surface;
    const double reach = 1024 * std::abs(gaps[gauge] - start_gaps_[gauge]) + gap_errors_[gauge];
    if (surface.kind == Surface::Kind::branch_point && work_[surface.watch] != 0 && start_gaps_[gauge] <= reach)
      return true;
  }
  return false;
}

Bridge::Vector Bridge::gaps_at(const Vector& state) {
  for (std::size_t flow = 0; flow < state.size(); ++flow) work_[regime_.flows[flow].symbol] = state[flow];
  work_.run_with_errors(gaps_.tape);
  Vector gaps;
  for (const Slot gap : gaps_.results) gaps.push_back(work_[gap]);
  return gaps;
}

/// A gap that starts at zero, or by rounding below it, has fallen only once it is clearly lower.
std::optional<std::size_t> Bridge::fallen(const Vector& gaps) const {
  for (std::size_t guard = 0; guard < gaps.size(); ++guard) {
    // Beside a branch point the flow can be so stiff that the step which leaves it swings back across it.
    if (guard < regime_.plan.gauges.size()) {
      const Surface& surface = regime_.plan.gauges[guard].surface;
      if (surface.kind == Surface::Kind::branch_point && work_.values[surface.contact] > 0) continue;
    }
    const double start = start_gaps_[guard];
    if (gaps[guard] < (start > gap_errors_[guard] ? 0 : std::min(start, 0.0) - gap_errors_[guard])) return guard;
  }
  return std::nullopt;
}

Bridge::Step Bridge::until_first_fall(double length) {
  Step step{length, fallen(gaps_at(state_after(length)))};
  double clear = 0;
  for (int halving = 0; step.guard && halving < 53; ++halving) {
    const double middle = (clear + step.length) / 2;
    if (const auto guard = fallen(gaps_at(state_after(middle)))) {
      step = {middle, guard};
    } else {
      clear = middle;
    }
  }
  return step;
}

std::optional<Bridge::Step> Bridge::plan(double& length, double longest) {
  const double time = work_[work_.chart.time];
  start_.clear();
  start_errors_.clear();
  for (const auto& [symbol, rate] : regime_.flows) {
    start_.push_back(work_[symbol]);
    start_errors_.push_back(work_.errors[symbol]);
  }
  start_gaps_ = gaps_at(start_);
  gap_errors_.clear();
  for (const Slot gap : gaps_.results) gap_errors_.push_back(work_.errors[gap]);
  work_.run_with_errors(regime_.rates.tape);
  start_rates_.clear();
  noise_.clear();
  has_rates_ = true;
  for (const Slot rate : regime_.rates.results) {
    const double error = work_.errors[rate];
    has_rates_ = has_rates_ && std::isfinite(work_[rate]);
    start_rates_.push_back(std::isfinite(work_[rate]) ? work_[rate] : 0);
    noise_.push_back(std::abs(work_[rate]) <= error && std::isfinite(error) ? error : 0);
  }

  const double shortest = std::max(0x1p-44 * time, 0x1p-80);
  for (length = std::max(length, shortest); !is_accurate(std::min(length, longest));
       length = std::max(length / 2, shortest)) {
    if (length > shortest) continue;
    if (passes_singularity(std::min(length, longest), time)) break;
    rates_at(start_);
    return std::nullopt;
  }
  const Step step = until_first_fall(std::min(length, longest));
  length = std::min(2 * length, std::max(time, 1.0));
  return step;
}

}  // namespace carom::equations
