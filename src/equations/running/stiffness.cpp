#include "equations/running/stiffness.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "equations/running/jet.hpp"
#include "numerics/portable_math.hpp"

namespace carom::equations {
namespace {

bool moves_slowly(Workspace& work, const Regime& regime, double length, double tolerance) {
  for (const auto& [symbol, rate] : regime.flows) work.errors[symbol] = 1000 * tolerance * std::abs(work[symbol]);
  work.run_with_errors(regime.rates.tape);
  for (std::size_t flow = 0; flow < regime.flows.size(); ++flow) {
    const double size = std::abs(work[regime.flows[flow].symbol]);
    const Slot rate = regime.rates.results[flow];
    // A variable that has decayed to nothing, or whose rate is noise, may change by its own size in every step.
    if (size > 1e-140 && std::abs(work[rate]) > std::max(work.errors[rate], 0.02 * size / length)) return false;
  }
  return true;
}

/// The largest size of an eigenvalue of the rates' Jacobian, from how a vector grows that it is applied to many times.
double fastest_rate(const Workspace& work, const Regime& regime) {
  std::vector<bool> is_still(work.values.size(), true);
  std::vector<double> direction;
  for (const auto& [symbol, rate] : regime.flows) {
    is_still[symbol] = false;
    direction.push_back(1 + portable_log(2 + static_cast<double>(direction.size())));
  }
  for (const auto& [function, result, a, b, c] : regime.rates.tape)
    is_still[result] = is_still[a] && is_still[b] && is_still[c];
  constexpr int rounds = 24;
  double mean_log_growth = 0;
  for (int round = -rounds; round < rounds; ++round) {
    Jet jet(work, regime.rates.tape, is_still);
    jet.add_power();
    for (std::size_t flow = 0; flow < direction.size(); ++flow) {
      jet.at(static_cast<Slot>(regime.flows[flow].symbol), 1).value = direction[flow];
    }
    jet.run();
    double growth = 0;
    for (const Slot rate : regime.rates.results) growth = std::max(growth, std::abs(jet.at(rate, 1).value));
    if (!(growth > 0 && std::isfinite(growth))) return 0;
    for (std::size_t flow = 0; flow < direction.size(); ++flow) {
      direction[flow] = jet.at(regime.rates.results[flow], 1).value / growth;
    }
    if (round >= 0) mean_log_growth += portable_log(growth) / rounds;
  }
  return portable_exp(mean_log_growth);
}

}  // namespace

std::optional<double> stiff_time_scale(Workspace& work, const Regime& regime, double length, double tolerance) {
  const std::vector<double> errors = work.errors;
  const double rate = moves_slowly(work, regime, length, tolerance) ? fastest_rate(work, regime) : 0;
  work.errors = errors;
  return rate * length > 0.5 ? std::optional(1 / rate) : std::nullopt;
}

}  // namespace carom::equations
