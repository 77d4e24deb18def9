#include "equations/running/trend.hpp"

#include <vector>

#include "equations/running/jet.hpp"

namespace carom::equations {
namespace {

void mark_still_results(const Workspace& work, const Tape& tape, std::vector<bool>& is_still) {
  const auto is_lasting_zero = [&](Slot slot) { return is_still[slot] && work.values[slot] == 0; };
  for (const auto& [function, result, a, b, c] : tape) {
    if (function == Function::select) {
      is_still[result] = is_still[work.values[a] != 0 ? b : c];
    } else {
      is_still[result] = (is_still[a] && is_still[b]) ||
                         (function == Function::multiply && (is_lasting_zero(a) || is_lasting_zero(b))) ||
                         (function == Function::divide && is_lasting_zero(a));
    }
  }
}

/// Marks the slots that keep their values exactly, as vx does under vx' = -vx |vx| if it is zero. It assumes that of
/// every variable whose rate is zero, and withdraws the assumption wherever that rate can change.
std::vector<bool> still_slots(const Workspace& work, const Regime& regime, const Tape& tape) {
  std::vector<bool> is_still(work.values.size(), true);
  for (bool is_withdrawn = true; is_withdrawn;) {
    mark_still_results(work, tape, is_still);
    is_withdrawn = false;
    for (std::size_t flow = 0; flow < regime.flows.size(); ++flow) {
      const Slot rate = regime.rates.results[flow];
      if (!is_still[regime.flows[flow].symbol] || (is_still[rate] && work.values[rate] == 0)) continue;
      is_still[regime.flows[flow].symbol] = false;
      is_withdrawn = true;
    }
  }
  return is_still;
}

}  // namespace

Trend trend_along_tangent(Workspace& work, Regime& regime, std::size_t gauge, int highest_order) {
  const Gauge& measured = regime.plan.gauges[gauge];
  Tape tape = regime.rates.tape;
  for (const hybrid::TapeInstruction& instruction : regime.whole_tape(gauge)) tape.push_back(instruction);
  work.run_with_errors(tape);
  const std::vector<bool> is_still = still_slots(work, regime, tape);
  if (is_still[measured.gap]) return {};

  Jet jet(work, tape, is_still);
  for (int order = 1; order <= highest_order; ++order) {
    const auto power = static_cast<std::size_t>(order);
    jet.add_power();
    for (std::size_t flow = 0; flow < regime.flows.size(); ++flow) {
      const Inexact rate = jet.at(regime.rates.results[flow], power - 1);
      jet.at(static_cast<Slot>(regime.flows[flow].symbol), power) = {rate.value / order, rate.error / order};
    }
    jet.run();
    const auto [value, error] = jet.at(measured.gap, power);
    if (!std::isfinite(value + error)) return {0, Trend::unknown};
    if (std::abs(value) > error) return {value > 0 ? 1 : -1, order};
  }
  return {0, Trend::resting};
}

}  // namespace carom::equations
