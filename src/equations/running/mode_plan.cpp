#include "equations/running/mode_plan.hpp"

#include <set>
#include <unordered_set>
#include <utility>

namespace carom::equations {
namespace {

/// The surfaces that the formulas use, and those that their gaps use in turn. `seen` gets all nodes on the way.
std::set<std::size_t> surfaces_in(const Workspace& work, std::vector<NodeId> unread, std::unordered_set<NodeId>& seen) {
  const Chart& chart = work.chart;
  std::set<std::size_t> surfaces;
  while (!unread.empty()) {
    for (const NodeId id :
         work.graph.in_order(std::exchange(unread, {}), [&](NodeId known) { return seen.contains(known); })) {
      seen.insert(id);
      if (!chart.watched_for.contains(id)) continue;
      for (const std::size_t surface : chart.watched_for.at(id)) {
        if (surfaces.insert(surface).second) unread.push_back(chart.surfaces[surface].gap);
      }
    }
  }
  return surfaces;
}

}  // namespace

ModePlan::ModePlan(Workspace& work, std::size_t mode_index)
    : mode(work.chart.modes[mode_index]),
      index(mode_index),
      flows(mode.flows),
      has_exit(work.chart.transitions.size()),
      outputs(work.prepare(mode.outputs)) {
  for (const Exit& exit : mode.exits) {
    ExitPlan& plan = exits.emplace_back(
        ExitPlan{&work.chart.transitions[exit.transition], exit.transition, work.prepare(exit.times)});
    if (exit.filter) plan.filter = work.prepare(*exit.filter);
    std::vector<NodeId> values;
    for (const auto& [symbol, value] : exit.assignments) {
      plan.targets.push_back(symbol);
      values.push_back(value);
    }
    plan.values = work.prepare_new_values(values);
    const Trigger trigger = plan.transition->trigger;
    can_be_traced = can_be_traced && (trigger == Trigger::when || trigger == Trigger::becomes);
    has_exit[exit.transition] = true;
  }
  add_gauges(work);
}

void ModePlan::add_gauges(Workspace& work) {
  const Chart& chart = work.chart;
  // A side that one of these formulas uses is a switch. They are the rates and the gaps.
  std::vector<NodeId> motion;
  for (const auto& [symbol, rate] : flows) motion.push_back(rate);
  std::vector<NodeId> unread = motion;
  for (const Exit& exit : mode.exits) {
    if (exit.condition) unread.push_back(*exit.condition);
  }
  std::unordered_set<NodeId> seen;
  const std::set<std::size_t> surfaces = surfaces_in(work, std::move(unread), seen);
  for (const std::size_t surface : surfaces) motion.push_back(chart.surfaces[surface].gap);
  if (seen.contains(work.graph.symbol(chart.time).id)) flows.push_back({chart.time, work.graph.number(1).id});

  const std::vector<NodeId> in_motion = work.graph.in_order(motion);
  const std::unordered_set<NodeId> switched(in_motion.begin(), in_motion.end());
  std::unordered_set<NodeId> computed;
  const auto record_new = [&](NodeId formula) {
    const auto is_computed = [&](NodeId id) { return computed.contains(id); };
    Tape tape = work.record({&formula, 1}, is_computed);
    for (const NodeId id : work.graph.in_order({&formula, 1}, is_computed)) computed.insert(id);
    return tape;
  };
  for (const std::size_t surface : surfaces) {
    gauge_of_surface[surface] = gauges.size();
    Gauge& gauge = gauges.emplace_back(Gauge{chart.surfaces[surface], surface});
    gauge.has_sides =
        gauge.surface.kind == Surface::Kind::comparison || gauge.surface.kind == Surface::Kind::branch_point;
    if (!gauge.has_sides) continue;
    if (gauge.surface.cell) {
      can_be_traced = false;
      const NodeId argument = chart.cells[*gauge.surface.cell].argument;
      gauge.argument = {record_new(argument), {work.slot_of(argument)}};
    }
    gauge.tape = record_new(gauge.surface.gap);
    gauge.gap = work.slot_of(gauge.surface.gap);
    gauge.is_switch = switched.contains(work.graph.symbol(gauge.surface.side).id);
    has_switches = has_switches || gauge.is_switch;
  }
}

}  // namespace carom::equations
