#include "equations/reading/switcher.hpp"

#include <algorithm>

namespace carom::equations {

bool Switcher::is_fixed(NodeId id) {
  while (is_fixed_.size() <= id) {
    const hybrid::Operation& operation = chart_.graph[static_cast<NodeId>(is_fixed_.size())];
    is_fixed_.push_back(operation.is_leaf()
                            ? operation.function == Function::number || operation.content < parameter_count_
                            : std::ranges::all_of(operation.operands, [&](NodeId used) { return is_fixed_[used]; }));
  }
  return is_fixed_[id];
}

/// The switched form of a leaf, a fixed formula, or one that has been translated.
Node Switcher::known(NodeId plain) {
  Graph& graph = chart_.graph;
  if (graph[plain].is_leaf()) return graph.node(plain);
  if (!switched_.contains(plain))
    switched_[plain] = graph.symbol(chart_.derived.emplace_back(Assignment{chart_.add_symbol(), plain}).symbol).id;
  return graph.node(switched_.at(plain));
}

NodeId Switcher::switched(Node plain) {
  const auto is_known = [&](NodeId id) { return chart_.graph[id].is_leaf() || is_fixed(id) || switched_.contains(id); };
  for (const NodeId id : chart_.graph.in_order({&plain.id, 1}, is_known)) {
    const hybrid::Operation operation = chart_.graph[id];
    const Node a = known(operation.operands[0]);
    const Node b = known(operation.operands[1]);
    const bool is_exponential = operation.function == Function::power && is_fixed(operation.operands[0]);
    const Node result = is_exponential ? exponential(call(Function::power, a, b), b * call(Function::log, a))
                                       : translate(operation.function, a, b, known(operation.operands[2]));
    switched_[id] = result.id;
  }
  return known(plain.id).id;
}

Node Switcher::translate(Function function, Node a, Node b, Node c) {
  Graph& graph = chart_.graph;
  switch (function) {
    case Function::less:
      return sign_of(a - b).is_negative();
    case Function::less_or_equal:
      return call(Function::negation, sign_of(a - b).is_positive());
    case Function::equal:
      return call(Function::equal, sign_of(a - b).side, graph.number(0));
    case Function::abs: {
      const Sign sign = sign_of(a);
      return (sign.is_opposite ? -sign.side : sign.side) * a;
    }
    case Function::floor:
      return in_cell(a, std::nullopt);
    case Function::table:
      return in_cell(a, static_cast<std::size_t>(graph.as_number(b.id).value()));
    // On a branch point and beyond it, the function of the side gives the zero, the sign or the NaN that is due.
    case Function::sqrt: {
      const std::size_t branch = branch_point(a);
      const Node root = watched_root(call(Function::sqrt, call(Function::positive_part, a)), branch);
      return choose(less(0.0, side_of(branch)), root, call(Function::sqrt, side_of(branch)));
    }
    case Function::power: {
      const std::size_t branch = branch_point(a);
      const Node side = side_of(branch);
      const Node size = watched_root(call(Function::power, call(Function::positive_part, side * a), b), branch);
      const Node factor = call(Function::power, side, b);
      return choose(side, factor * size, factor);
    }
    case Function::exp:
    case Function::expm1:
      return exponential(call(function, a), a);
    default:
      return graph.make(function, {a.id, b.id, c.id});
  }
}

std::size_t Switcher::add_surface(Surface surface) {
  for (std::size_t* symbol : {&surface.side, &surface.watch, &surface.contact, &surface.last_hit}) {
    *symbol = chart_.add_symbol();
  }
  chart_.surfaces.push_back(surface);
  const std::size_t index = chart_.surfaces.size() - 1;
  chart_.watched_for[side_of(index).id].push_back(index);
  return index;
}

/// Returns the surface on which a formula is zero, and whether its gap is the opposite of that formula. So y <= r,
/// r > y and abs(r - y) share one surface, and change at the very same instant.
std::pair<std::size_t, bool> Switcher::comparison_at(Node gap) {
  Graph& graph = chart_.graph;
  const NodeId zero = graph.number(0).id;
  bool is_opposite = false;
  std::pair sides{gap.id, zero};
  for (;;) {
    const auto [function, operands, content] = graph[sides.first];
    const double factor = graph.as_number(operands[0]).value_or(1);
    if (function == Function::subtract && operands[0] != zero) sides = {operands[0], operands[1]};
    const bool is_negated = function == Function::subtract && operands[0] == zero;
    if (!is_negated && !(function == Function::multiply && factor == -1)) break;
    sides.first = operands[1];
    is_opposite = !is_opposite;
  }
  if (const auto swapped = comparisons_.find({sides.second, sides.first}); swapped != comparisons_.end())
    return {swapped->second, !is_opposite};
  if (!comparisons_.contains(sides))
    comparisons_[sides] = add_surface({.gap = (graph.node(sides.first) - graph.node(sides.second)).id});
  return {comparisons_.at(sides), is_opposite};
}

Switcher::Sign Switcher::sign_of(Node gap) {
  const auto [surface, is_opposite] = comparison_at(gap);
  return {side_of(surface), is_opposite};
}

std::size_t Switcher::branch_point(Node argument) {
  if (!branch_points_.contains(argument.id))
    branch_points_[argument.id] = add_surface({.kind = Surface::Kind::branch_point, .gap = argument.id});
  return branch_points_.at(argument.id);
}

Node Switcher::watched_root(Node root, std::size_t branch) {
  const std::size_t surface = add_surface({.kind = Surface::Kind::root, .gap = root.id, .partner = branch});
  chart_.watched_for[root.id].push_back(surface);
  return root;
}

Node Switcher::in_cell(Node argument, std::optional<std::size_t> table) {
  Graph& graph = chart_.graph;
  Cell cell{.argument = argument.id, .table = table};
  for (std::size_t* symbol : {&cell.knot, &cell.below, &cell.above, &cell.height, &cell.slope_below, &cell.slope_above}) {
    *symbol = chart_.add_symbol();
  }
  const Node beyond = argument - graph.symbol(cell.knot);
  const std::size_t middle = add_surface({.gap = beyond.id, .cell = chart_.cells.size()});
  chart_.cells.push_back(cell);
  for (const std::size_t end : {cell.below, cell.above}) {
    const Node gap = end == cell.below ? argument - graph.symbol(end) : graph.symbol(end) - argument;
    const std::size_t surface = add_surface({.kind = Surface::Kind::cell_end, .gap = gap.id, .partner = middle, .end = end});
    chart_.watched_for[side_of(middle).id].push_back(surface);
  }
  const Node is_below = less(side_of(middle), 0.0);
  if (!table) return graph.symbol(cell.knot) - is_below;
  return graph.symbol(cell.height) +
         beyond * choose(is_below, graph.symbol(cell.slope_below), graph.symbol(cell.slope_above));
}

/// Far out in its tail, a pulse or a smooth step leaves no trace in a Taylor series, and one long step could pass over
/// it. So a step also ends where the exponential, or its inverse, begins to matter: at e^-40, which is 4e-18.
Node Switcher::exponential(Node result, Node exponent) {
  for (const double edge : {-40.0, 40.0}) {
    const std::size_t surface = comparison_at(exponent - edge).first;
    chart_.watched_for[result.id].push_back(surface);
  }
  return result;
}

}  // namespace carom::equations
