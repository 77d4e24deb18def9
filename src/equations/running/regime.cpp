#include "equations/running/regime.hpp"

#include <algorithm>

namespace carom::equations {
namespace {

std::vector<NodeId> rates_in(const Flows& flows) {
  std::vector<NodeId> rates;
  for (const auto& [symbol, rate] : flows) rates.push_back(rate);
  return rates;
}

}  // namespace

Regime::Regime(Workspace& work, const ModePlan& mode_plan, std::vector<std::size_t> slid_gauges, SlidingFlows equations)
    : plan(mode_plan),
      sliding(std::move(slid_gauges)),
      flows(std::move(equations.flows)),
      rates(work.prepare(rates_in(flows))),
      work_(work),
      shares_(std::move(equations.shares)),
      approaches_(plan.gauges.size()) {}

const Regime::Approach& Regime::find_approach(std::size_t gauge) {
  Graph& graph = work_.graph;
  Approach& approach = approaches_[gauge].emplace();
  const NodeId gap = plan.gauges[gauge].surface.gap;
  if (const NodeId slope = rate_of_change(graph, gap, flows).id; graph.as_number(slope) != 0)
    approach.slope = work_.prepare(slope);

  const bool is_difference = graph[gap].function == Function::subtract;
  const NodeId left = is_difference ? graph[gap].operands[0] : gap;
  const NodeId right = is_difference ? graph[gap].operands[1] : graph.number(0).id;
  for (const auto& [variable, level] : {std::pair(left, right), std::pair(right, left)}) {
    const std::size_t symbol = graph[variable].content;
    if (graph[variable].function == Function::symbol && symbol != work_.chart.time &&
        std::ranges::count(flows, symbol, &Flows::value_type::symbol) > 0 &&
        std::ranges::count(graph.in_order({&level, 1}), variable) == 0) {
      approach.variable = symbol;
      approach.level = work_.prepare_new_values({level});
      break;
    }
  }
  return approach;
}

const Tape& Regime::whole_tape(std::size_t gauge) {
  const auto [entry, is_new] = whole_tapes_.try_emplace(gauge);
  if (is_new) entry->second = work_.record(plan.gauges[gauge].surface.gap);
  return entry->second;
}

std::vector<hybrid::Equations::Gap> Regime::gaps() const {
  Graph& graph = work_.graph;
  std::vector<hybrid::Equations::Gap> all;
  for (const Gauge& gauge : plan.gauges) {
    const Surface& surface = gauge.surface;
    all.push_back({all.size(), surface.gap, graph.symbol(surface.watch).id,
                   (gauge.has_sides ? graph.symbol(surface.contact) : graph.number(0)).id,
                   surface.kind == Surface::Kind::root});
  }
  for (const NodeId share : shares_) {
    for (const Node gap : {graph.node(share), 1.0 - graph.node(share)}) {
      all.push_back({all.size(), gap.id, graph.number(1).id, graph.number(0).id});
    }
  }
  return all;
}

const hybrid::Program& Regime::compile() {
  program_ = hybrid::compile(work_.graph, {flows, gaps(), true, work_.chart.time});
  program_->serial = serial;
  return *program_;
}

Regime& Regimes::add(const ModePlan& plan, const std::vector<std::size_t>& gauges, SlidingFlows equations) {
  const auto queue = static_cast<std::size_t>(std::ranges::find(by_queue_, nullptr, &std::unique_ptr<Regime>::get) -
                                              by_queue_.begin());
  if (queue == by_queue_.size()) by_queue_.emplace_back();
  by_queue_[queue] = std::make_unique<Regime>(work_, plan, gauges, std::move(equations));
  by_queue_[queue]->queue = queue;
  by_queue_[queue]->serial = ++made_;
  return *by_queue_[queue];
}

Regime& Regimes::add_mode(std::size_t mode) {
  plans_[mode] = std::make_unique<ModePlan>(work_, mode);
  plain_[mode] = &add(*plans_[mode], {}, {plans_[mode]->flows});
  return *plain_[mode];
}

Regime* Regimes::sliding(const ModePlan& plan, const std::vector<std::size_t>& gauges) {
  if (gauges.empty()) return &of_mode(plan.index);
  const auto [entry, is_new] = sliding_.try_emplace({plan.index, gauges});
  if (is_new) {
    std::vector<const Surface*> surfaces;
    surfaces.reserve(gauges.size());
    for (const std::size_t gauge : gauges) surfaces.push_back(&plan.gauges[gauge].surface);
    if (auto equations = slide_along(work_.graph, plan.flows, surfaces))
      entry->second = &add(plan, gauges, std::move(*equations));
  }
  return entry->second;
}

void Regimes::forget_unused(std::vector<std::size_t> used) {
  std::ranges::sort(used);
  std::erase_if(sliding_, [&](const auto& entry) {
    if (entry.second == nullptr) return true;
    if (std::ranges::binary_search(used, entry.second->queue)) return false;
    by_queue_[entry.second->queue].reset();
    return true;
  });
  room_ = 2 * sliding_.size() + spare_room;
}

}  // namespace carom::equations
