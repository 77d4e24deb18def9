#include "equations/running/sliding.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace carom::equations {
namespace {

constexpr std::size_t most_sliding_operations = 1'000'000;

/// The chain rule for one node, given the derivatives of its operands.
Node derivative(Node result, Node da, Node db, Node dc) {
  Graph& graph = *result.graph;
  const hybrid::Operation operation = graph[result.id];
  const Node a = graph.node(operation.operands[0]);
  const Node b = graph.node(operation.operands[1]);
  switch (operation.function) {
    case Function::add:
    case Function::subtract:
      return call(operation.function, da, db);
    case Function::multiply:
      return da * b + a * db;
    case Function::divide:
      return (da - result * db) / b;
    case Function::sin:
      return call(Function::cos, a) * da;
    case Function::cos:
      return -call(Function::sin, a) * da;
    case Function::exp:
    case Function::expm1:
      return call(Function::exp, a) * da;
    case Function::log:
      return da / a;
    case Function::log1p:
      return da / (1.0 + a);
    case Function::atan:
      return da / (1.0 + a * a);
    case Function::sqrt:
      return da / (2.0 * result);
    case Function::power:
      return result * (da * (b / a) + db * call(Function::log, a));
    case Function::select:
      return choose(a, db, dc);
    default:
      return da;
  }
}

/// The variable that a surface holds at a constant value, if there is one. Its rate is then set to an exact zero.
std::optional<std::size_t> held_variable(Graph& graph, NodeId gap, const Flows& flows) {
  std::vector<std::size_t> moving;
  for (const NodeId id : graph.in_order({&gap, 1})) {
    if (graph[id].function == Function::symbol &&
        std::ranges::count(flows, graph[id].content, &Flows::value_type::symbol) > 0)
      moving.push_back(graph[id].content);
  }
  return moving.size() == 1 ? std::optional(moving.front()) : std::nullopt;
}

}  // namespace

Node rate_of_change(Graph& graph, NodeId formula, const Flows& flows) {
  const Node zero = graph.number(0);
  std::unordered_map<NodeId, Node> rates;
  for (const auto& [symbol, rate] : flows) rates[graph.symbol(symbol).id] = graph.node(rate);
  for (const NodeId id : graph.in_order({&formula, 1})) {
    const auto operands = graph[id].operands;
    if (graph[id].is_leaf() ||
        std::ranges::all_of(operands, [&](NodeId used) { return rates.at(used).id == zero.id; })) {
      rates.try_emplace(id, zero);
    } else {
      rates[id] = derivative(graph.node(id), rates.at(operands[0]), rates.at(operands[1]), rates.at(operands[2]));
    }
  }
  return rates.at(formula);
}

std::optional<SlidingFlows> slide_along(Graph& graph, Flows flows, std::span<const Surface* const> surfaces) {
  // The rates are followed by the shares so far, which are mixed in the same way.
  std::vector<NodeId> formulas;
  for (const auto& [symbol, rate] : flows) formulas.push_back(rate);
  for (const Surface* surface : surfaces) {
    const auto on_side = [&](double side) {
      const std::vector<NodeId> sided =
          graph.substitute(formulas, {{graph.symbol(surface->side).id, graph.number(side).id}});
      for (std::size_t index = 0; index < flows.size(); ++index) flows[index].rate = sided[index];
      return std::pair(sided, rate_of_change(graph, surface->gap, flows));
    };
    const auto [above, rise_above] = on_side(1);
    const auto [below, rise_below] = on_side(-1);
    const Node share = rise_below / (rise_below - rise_above);
    const std::optional<std::size_t> held = held_variable(graph, surface->gap, flows);
    for (std::size_t index = 0; index < formulas.size(); ++index) {
      const Node base = graph.node(below[index]);
      formulas[index] = above[index] == base.id ? base.id : (base + share * (graph.node(above[index]) - base)).id;
      if (index < flows.size() && flows[index].symbol == held) formulas[index] = graph.number(0).id;
    }
    formulas.push_back(share.id);
    if (graph.in_order(formulas).size() > most_sliding_operations) return std::nullopt;
  }
  SlidingFlows sliding{.shares = {formulas.begin() + std::ssize(flows), formulas.end()}};
  for (std::size_t index = 0; index < flows.size(); ++index) {
    if (graph.as_number(formulas[index]) != 0) sliding.flows.push_back({flows[index].symbol, formulas[index]});
  }
  return sliding;
}

}  // namespace carom::equations
