#include "equations/running/logic.hpp"

#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace carom::equations {

Logic::Logic(Workspace& work, const ModePlan& plan, const Flows& flows, std::span<const NodeId> shares)
    : work_(work), plan_(plan), roots_(shares.begin(), shares.end()) {
  for (const auto& [symbol, rate] : flows) roots_.push_back(rate);
  std::vector<NodeId> conditions;
  for (const Exit& exit : plan.mode.exits) {
    if (exit.condition) conditions.push_back(roots_.emplace_back(*exit.condition));
  }
  std::vector<NodeId> formulas = roots_;
  std::unordered_map<std::size_t, std::size_t> gauge_of_side;
  for (const Gauge& gauge : plan.gauges) {
    formulas.push_back(gauge.surface.gap);
    gauge_of_side.emplace(gauge.surface.side, gauge_of_side.size());
  }
  for (const NodeId id : work.graph.in_order(formulas)) {
    const hybrid::Operation& operation = work.graph[id];
    if (operation.function == Function::select) conditions.push_back(operation.operands[0]);
    if (operation.function == Function::both || operation.function == Function::either) conditions.push_back(id);
  }
  tape_ = work.record(conditions);
  for (const NodeId id : work.graph.in_order(conditions)) {
    if (work.graph[id].function != Function::symbol) continue;
    Input& input = inputs_.emplace_back(Input{work.graph[id].content});
    if (gauge_of_side.contains(input.symbol)) input.gauge = gauge_of_side.at(input.symbol);
  }
}

const Verdict& Logic::verdict(const std::vector<std::uint8_t>& is_touched) {
  // Each input is 1, -1, 0 or NaN, and may be touched. That makes three bits.
  std::uint64_t key = 0;
  for (const auto& [symbol, gauge] : inputs_) {
    const double value = gauge ? work_[symbol] : work_.read(static_cast<Slot>(symbol));
    key = key * 8 + (value >= 0 ? 1 : 0) + (value <= 0 ? 2 : 0) + (gauge && is_touched[*gauge] != 0 ? 4 : 0);
  }
  Remembered& entry = remembered_[(key * 0x9e3779b97f4a7c15) >> 58U];
  if (entry.key != key || inputs_.size() > 21) evaluate(is_touched, entry.verdict);
  entry.key = key;
  return entry.verdict;
}

void Logic::evaluate(const std::vector<std::uint8_t>& is_touched, Verdict& verdict) {
  std::vector<std::pair<std::size_t, double>> touched_sides;
  std::vector<bool> touches(work_.values.size());
  for (const auto& [symbol, gauge] : inputs_) {
    touches[symbol] = gauge && is_touched[*gauge] != 0;
    if (touches[symbol]) touched_sides.emplace_back(symbol, std::exchange(work_[symbol], 0));
  }
  for (const auto& [function, result, a, b, c] : tape_) touches[result] = touches[a] || touches[b] || touches[c];

  verdict.conditions.assign(plan_.exits.size(), {});
  for (const auto moment : {&Verdict::Truth::now, &Verdict::Truth::after}) {
    work_.run(tape_);
    for (std::size_t exit = 0; exit < plan_.exits.size(); ++exit) {
      const std::optional<NodeId>& condition = plan_.mode.exits[exit].condition;
      verdict.conditions[exit].*moment = condition && work_[work_.slot_of(*condition)] == 1;
    }
    for (const auto& [symbol, side] : touched_sides) work_[symbol] = side;
  }
  find_what_matters(touches, verdict);
}

void Logic::find_what_matters(const std::vector<bool>& touches, Verdict& verdict) {
  verdict.matters.assign(plan_.gauges.size(), 0);
  std::unordered_set<NodeId> seen;
  for (std::vector<NodeId> needed = roots_; !needed.empty();) {
    const NodeId id = needed.back();
    needed.pop_back();
    if (!seen.insert(id).second) continue;
    add_needed_operands(id, touches, needed);
    const auto watched = work_.chart.watched_for.find(id);
    if (watched == work_.chart.watched_for.end()) continue;
    for (const std::size_t surface : watched->second) {
      // A formula for sliding can coincide with one of another mode, whose surfaces this mode does not have.
      if (!plan_.gauge_of_surface.contains(surface)) continue;
      verdict.matters[plan_.gauge_of_surface.at(surface)] = 1;
      needed.push_back(work_.chart.surfaces[surface].gap);
    }
  }
}

void Logic::add_needed_operands(NodeId id, const std::vector<bool>& touches, std::vector<NodeId>& needed) {
  const hybrid::Operation& operation = work_.graph[id];
  if (operation.is_leaf()) return;
  const auto [a, b, c] = operation.operands;
  const auto value = [&](NodeId node) { return work_[work_.slot_of(node)]; };
  const bool is_and = operation.function == Function::both;
  if (operation.function == Function::select) {
    needed.push_back(a);
    if (!std::isnan(value(a))) needed.push_back(value(a) != 0 ? b : c);
  } else if (const double decisive = is_and ? 0 : 1;
             (is_and || operation.function == Function::either) && value(id) == decisive) {
    // Of two parts that both decide, the one that the member is just leaving will probably do so for longer.
    const bool prefers_second = value(b) == decisive && touches[work_.slot_of(b)];
    needed.push_back(value(a) == decisive && !prefers_second ? a : b);
  } else {
    needed.insert(needed.end(), {a, b, c});
  }
}

}  // namespace carom::equations
