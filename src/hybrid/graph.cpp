#include "hybrid/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>
#include <utility>

namespace carom::hybrid {

double Table::slope_after(std::size_t point) const {
  return point + 1 < x.size() ? (y[point + 1] - y[point]) / (x[point + 1] - x[point]) : 0;
}

double Table::at(double place) const {
  if (std::isnan(place)) return place;
  if (place <= x.front()) return y.front();
  if (place >= x.back()) return y.back();
  const auto point = static_cast<std::size_t>(std::ranges::upper_bound(x, place) - x.begin()) - 1;
  return y[point] + (place - x[point]) * slope_after(point);
}

std::size_t Graph::Hash::operator()(const Operation& operation) const {
  std::uint64_t hash = operation.content + static_cast<std::uint64_t>(operation.function);
  for (const NodeId operand : operation.operands) hash = (std::rotl(hash, 23) ^ operand) * 0x9e3779b97f4a7c15;
  return hash;
}

Node Graph::intern(const Operation& operation) {
  const auto [entry, is_new] = ids_.try_emplace(operation, static_cast<NodeId>(operations_.size()));
  if (is_new) operations_.push_back(operation);
  return node(entry->second);
}

Node Graph::number(double value) { return intern({.content = std::bit_cast<std::uint64_t>(value)}); }

Node Graph::symbol(std::size_t index) { return intern({.function = Function::symbol, .content = index}); }

std::optional<double> Graph::as_number(NodeId id) const {
  const Operation& operation = operations_[id];
  return operation.function == Function::number ? std::optional(std::bit_cast<double>(operation.content))
                                                : std::nullopt;
}

Node Graph::make(Function function, const std::array<NodeId, 3>& operands) {
  const auto [a, b, c] = operands;
  const std::optional<double> first = as_number(a);
  const std::optional<double> second = as_number(b);
  if (const std::optional<double> third = as_number(c); first && second && third) {
    return number(function == Function::table ? tables[static_cast<std::size_t>(*second)].at(*first)
                                              : apply(function, *first, *second, *third));
  }
  if (function == Function::select && first && !std::isnan(*first)) return node(*first != 0 ? b : c);
  if (function == Function::select && b == c) return node(b);
  const bool is_sum = function == Function::add;
  const bool is_product = function == Function::multiply;
  if ((is_sum && first == 0) || (is_product && first == 1)) return node(b);
  if ((is_sum || function == Function::subtract) && second == 0) return node(a);
  if ((is_product || function == Function::divide) && second == 1) return node(a);
  if (is_product && (first == 0 || second == 0)) return number(0);
  return intern({function, operands});
}

std::vector<NodeId> Graph::in_order(std::span<const NodeId> roots, const std::function<bool(NodeId)>& is_known) const {
  std::vector<NodeId> order;
  std::unordered_set<NodeId> seen;
  // Each entry is a node, and the number of its operands that have been visited.
  std::vector<std::pair<NodeId, std::size_t>> path;
  const auto visit = [&](NodeId id) {
    if (!(is_known && is_known(id)) && seen.insert(id).second) path.emplace_back(id, 0);
  };
  for (const NodeId root : roots) {
    for (visit(root); !path.empty();) {
      auto& [id, visited] = path.back();
      if (const Operation& operation = operations_[id]; !operation.is_leaf() && visited < operation.operands.size()) {
        visit(operation.operands[visited++]);
      } else {
        order.push_back(id);
        path.pop_back();
      }
    }
  }
  return order;
}

std::vector<NodeId> Graph::substitute(std::span<const NodeId> roots, std::unordered_map<NodeId, NodeId> replacements) {
  for (const NodeId id : in_order(roots, [&](NodeId known) { return replacements.contains(known); })) {
    Operation operation = operations_[id];
    if (!operation.is_leaf()) {
      for (NodeId& operand : operation.operands) operand = replacements.at(operand);
    }
    replacements[id] = operation == operations_[id] ? id : make(operation.function, operation.operands).id;
  }
  std::vector<NodeId> results;
  for (const NodeId root : roots) results.push_back(replacements.at(root));
  return results;
}

}  // namespace carom::hybrid
