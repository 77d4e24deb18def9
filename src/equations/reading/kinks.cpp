#include "equations/reading/kinks.hpp"

#include <algorithm>
#include <array>

namespace carom::equations {

bool Kinks::has_kink(Function function) {
  constexpr std::array kinked{Function::abs, Function::floor, Function::table, Function::sqrt, Function::power};
  return is_comparison(function) || std::ranges::count(kinked, function) > 0;
}

Node Kinks::apply(Function function, Node argument, Node second, std::vector<NodeId>& jumps) {
  Graph& graph = chart_.graph;
  if (graph.as_number(argument.id)) {
    if (function == Function::power || function == Function::table) return call(function, argument, second);
    return is_comparison(function) ? call(function, argument, graph.number(0)) : call(function, argument);
  }
  const auto jumping = [&](Node truth) { return graph.node(jumps.emplace_back(truth.id)); };
  switch (function) {
    case Function::less:
      return jumping(sign_of(argument).is_negative());
    case Function::less_or_equal:
      return call(Function::negation, jumping(sign_of(argument).is_positive()));
    case Function::equal:
      return jumping(call(Function::equal, sign_of(argument).side, graph.number(0)));
    case Function::abs: {
      const Sign sign = sign_of(argument);
      return (sign.is_opposite ? -sign.side : sign.side) * argument;
    }
    case Function::floor: {
      const std::size_t knot = knot_of(argument, std::nullopt);
      return graph.symbol(chart_.cells[chart_.surfaces[knot].cell.value()].knot) - jumping(less(side_of(knot), 0.0));
    }
    case Function::table: {
      const std::size_t knot = knot_of(argument, static_cast<std::size_t>(graph.as_number(second.id).value()));
      const Cell& cell = chart_.cells[chart_.surfaces[knot].cell.value()];
      const Node slope =
          choose(less(side_of(knot), 0.0), graph.symbol(cell.slope_below), graph.symbol(cell.slope_above));
      return graph.symbol(cell.height) + graph.node(chart_.surfaces[knot].gap) * slope;
    }
    // On a branch point and beyond it, the function of the side gives the zero, the sign or the NaN that is due.
    case Function::sqrt: {
      const std::size_t branch = branch_point(argument);
      const Node root = watched_root(call(Function::sqrt, call(Function::positive_part, argument)), branch);
      return choose(less(0.0, side_of(branch)), root, call(Function::sqrt, side_of(branch)));
    }
    default: {
      const std::size_t branch = branch_point(argument);
      const Node side = side_of(branch);
      const Node size =
          watched_root(call(Function::power, call(Function::positive_part, side * argument), second), branch);
      const Node factor = call(Function::power, side, second);
      return choose(side, factor * size, factor);
    }
  }
}

std::size_t Kinks::add_surface(Surface surface) {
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
std::pair<std::size_t, bool> Kinks::comparison_at(Node gap) {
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

Kinks::Sign Kinks::sign_of(Node gap) {
  const auto [surface, is_opposite] = comparison_at(gap);
  return {side_of(surface), is_opposite};
}

std::size_t Kinks::branch_point(Node argument) {
  if (!branch_points_.contains(argument.id))
    branch_points_[argument.id] = add_surface({.kind = Surface::Kind::branch_point, .gap = argument.id});
  return branch_points_.at(argument.id);
}

Node Kinks::watched_root(Node root, std::size_t branch) {
  if (chart_.watched_for.contains(root.id)) return root;
  const std::size_t surface = add_surface({.kind = Surface::Kind::root, .gap = root.id, .partner = branch});
  chart_.watched_for[root.id].push_back(surface);
  return root;
}

/// Returns the comparison at the knot of the argument's cell.
std::size_t Kinks::knot_of(Node argument, std::optional<std::size_t> table) {
  if (const auto known = knots_.find({argument.id, table}); known != knots_.end()) return known->second;
  Graph& graph = chart_.graph;
  Cell cell{.argument = argument.id, .table = table};
  for (std::size_t* symbol :
       {&cell.knot, &cell.below, &cell.above, &cell.height, &cell.slope_below, &cell.slope_above}) {
    *symbol = chart_.add_symbol();
  }
  const Node beyond = argument - graph.symbol(cell.knot);
  const std::size_t middle = add_surface({.gap = beyond.id, .cell = chart_.cells.size()});
  chart_.cells.push_back(cell);
  for (const std::size_t end : {cell.below, cell.above}) {
    const Node gap = end == cell.below ? argument - graph.symbol(end) : graph.symbol(end) - argument;
    const std::size_t surface =
        add_surface({.kind = Surface::Kind::cell_end, .gap = gap.id, .partner = middle, .end = end});
    chart_.watched_for[side_of(middle).id].push_back(surface);
  }
  return knots_[{argument.id, table}] = middle;
}

/// Far out in its tail, a pulse or a smooth step leaves no trace in a Taylor series, and one long step could pass over
/// it. So a step also ends where the exponential, or its inverse, begins to matter: at e^-40, which is 4e-18.
Node Kinks::exponential(Node result, Node exponent) {
  if (chart_.watched_for.contains(result.id)) return result;
  for (const double edge : {-40.0, 40.0}) {
    const std::size_t surface = comparison_at(exponent - edge).first;
    chart_.watched_for[result.id].push_back(surface);
  }
  return result;
}

}  // namespace carom::equations
