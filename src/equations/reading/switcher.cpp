#include "equations/reading/switcher.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace carom::equations {
namespace {

/// Each jump inside a kink doubles the cases.
constexpr std::size_t most_jumps = 4;

/// Whether a node picks one of the two values that it compares, as `min` and `max` do. That is continuous.
bool picks_extreme(const Graph& graph, const hybrid::Operation& operation) {
  const auto [condition, yes, no] = operation.operands;
  const hybrid::Operation& comparison = graph[condition];
  return operation.function == Function::select && comparison.function == Function::less &&
         std::minmax(yes, no) == std::minmax(comparison.operands[0], comparison.operands[1]);
}

}  // namespace

Switcher::Dependence Switcher::dependence_of(NodeId id) {
  while (dependences_.size() <= id) {
    const hybrid::Operation& operation = chart_.graph[static_cast<NodeId>(dependences_.size())];
    Dependence dependence = Dependence::parameters;
    if (operation.function == Function::symbol && operation.content >= parameter_count_)
      dependence = operation.content == chart_.time ? Dependence::time : Dependence::state;
    if (!operation.is_leaf()) {
      for (const NodeId used : operation.operands) dependence = std::max(dependence, dependences_[used]);
    }
    dependences_.push_back(dependence);
  }
  return dependences_[id];
}

/// The switched form of a leaf, a fixed formula, or one that has been translated.
Switcher::Translation Switcher::known(NodeId plain, const Translations& done) {
  Graph& graph = chart_.graph;
  if (graph[plain].is_leaf()) return {plain};
  if (!is_fixed(plain)) return done.at(plain);
  if (!derived_.contains(plain))
    derived_[plain] = graph.symbol(chart_.derived.emplace_back(Assignment{chart_.add_symbol(), plain}).symbol).id;
  return {derived_.at(plain)};
}

NodeId Switcher::switched(Node plain, Translations& done) {
  const auto is_known = [&](NodeId id) { return chart_.graph[id].is_leaf() || is_fixed(id) || done.contains(id); };
  for (const NodeId id : chart_.graph.in_order({&plain.id, 1}, is_known)) {
    Translation translation = translate(id, done);
    if (&done == &triggers_ || dependence_of(id) != Dependence::state) translation.jumps.clear();
    done[id] = std::move(translation);
  }
  return known(plain.id, done).switched;
}

Switcher::Translation Switcher::translate(NodeId plain, const Translations& done) {
  Graph& graph = chart_.graph;
  const hybrid::Operation operation = graph[plain];
  const Function function = operation.function;
  std::array<NodeId, 3> operands{};
  std::set<NodeId> jumps;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    Translation operand = known(operation.operands[index], done);
    operands[index] = operand.switched;
    if (index > 0 || !picks_extreme(graph, operation)) jumps.merge(operand.jumps);
  }
  const Node a = graph.node(operands[0]);
  const Node b = graph.node(operands[1]);
  Node result;
  if (function == Function::exp || function == Function::expm1) {
    result = kinks_.exponential(call(function, a), a);
  } else if (function == Function::power && is_fixed(operation.operands[0])) {
    result = kinks_.exponential(call(function, a, b), b * call(Function::log, a));
  } else if (Kinks::has_kink(function)) {
    const Node argument = is_comparison(function) ? a - b : a;
    std::vector<NodeId> own;
    if (jumps.size() > most_jumps) forbid_sliding(argument);
    const auto cases = jumps.size() > most_jumps ? std::vector<NodeId>() : std::vector(jumps.begin(), jumps.end());
    result = case_by_case(argument, cases, [&](Node special) { return kinks_.apply(function, special, b, own); });
    jumps.insert(own.begin(), own.end());
  } else {
    result = graph.make(function, operands);
  }
  // Beyond the limit it only matters that there are too many.
  while (jumps.size() > most_jumps + 1) jumps.erase(jumps.begin());
  return {result.id, std::move(jumps)};
}

void Switcher::forbid_sliding(Node gap) {
  for (const NodeId id :
       chart_.graph.in_order({&gap.id, 1}, [&](NodeId known) { return forbidden_.contains(known); })) {
    forbidden_.insert(id);
    if (!chart_.watched_for.contains(id)) continue;
    for (const std::size_t surface : chart_.watched_for.at(id)) chart_.surfaces[surface].allows_sliding = false;
  }
}

Node Switcher::case_by_case(Node argument, std::span<const NodeId> jumps, const std::function<Node(Node)>& make) {
  if (jumps.empty()) return make(argument);
  Graph& graph = chart_.graph;
  const auto where = [&](double truth) {
    const NodeId special = graph.substitute({&argument.id, 1}, {{jumps.front(), graph.number(truth).id}}).front();
    return case_by_case(graph.node(special), jumps.subspan(1), make);
  };
  const Node yes = where(1);
  return choose(graph.node(jumps.front()), yes, where(0));
}

}  // namespace carom::equations
