#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hybrid/function.hpp"

namespace carom::hybrid {

using NodeId = std::uint32_t;

/// One node of a Graph. The operands that a function does not have repeat its first.
struct Operation {
  Function function = Function::number;
  std::array<NodeId, 3> operands{};
  /// The bits of a number, or the index of a symbol.
  std::uint64_t content = 0;

  [[nodiscard]] bool is_leaf() const { return function == Function::number || function == Function::symbol; }
  bool operator==(const Operation&) const = default;
};

/// A function that is linear between its points, and constant beyond the first and the last. The `x` rise strictly.
struct Table {
  std::vector<double> x;
  std::vector<double> y;

  /// The slope from one point to the next. It is zero from the last point on.
  [[nodiscard]] double slope_after(std::size_t point) const;
  [[nodiscard]] double at(double place) const;
};

class Graph;

/// A formula in a Graph. Arithmetic on nodes adds to that graph.
struct Node {
  Graph* graph = nullptr;
  NodeId id = 0;
};

/// All formulas of one model, as a directed acyclic graph in which equal subformulas are one node. A node's operands
/// have smaller ids than the node. Typed formulas can be 10^5 operations deep, so no work on a graph may recurse.
class Graph {
 public:
  Node number(double value);
  Node symbol(std::size_t index);
  Node node(NodeId id) { return {this, id}; }

  /// Applies a function. It folds constants, and simplifies terms such as x + 0 and 1 x.
  Node make(Function function, const std::array<NodeId, 3>& operands);

  const Operation& operator[](NodeId id) const { return operations_[id]; }
  [[nodiscard]] std::size_t size() const { return operations_.size(); }
  [[nodiscard]] std::optional<double> as_number(NodeId id) const;

  /// Lists the nodes that the `roots` need, each once and after its operands. It neither lists nor enters a node that
  /// `is_known`. The order follows the formulas' structure, not their ids.
  [[nodiscard]] std::vector<NodeId> in_order(std::span<const NodeId> roots,
                                             const std::function<bool(NodeId)>& is_known = {}) const;

  /// Returns the `roots` with some nodes replaced by others.
  std::vector<NodeId> substitute(std::span<const NodeId> roots, std::unordered_map<NodeId, NodeId> replacements);

  std::vector<Table> tables;

 private:
  struct Hash {
    std::size_t operator()(const Operation& operation) const;
  };

  Node intern(const Operation& operation);

  std::vector<Operation> operations_;
  std::unordered_map<Operation, NodeId, Hash> ids_;
};

inline Node call(Function function, Node a) { return a.graph->make(function, {a.id, a.id, a.id}); }
inline Node call(Function function, Node a, Node b) { return a.graph->make(function, {a.id, b.id, a.id}); }
inline Node choose(Node condition, Node yes, Node no) {
  return condition.graph->make(Function::select, {condition.id, yes.id, no.id});
}

#define CAROM_NODE_OPERATOR(name, function)                                   \
  inline Node name(Node a, Node b) { return call(Function::function, a, b); } \
  inline Node name(double a, Node b) { return name(b.graph->number(a), b); }  \
  inline Node name(Node a, double b) { return name(a, a.graph->number(b)); }
CAROM_NODE_OPERATOR(operator+, add)
CAROM_NODE_OPERATOR(operator-, subtract)
CAROM_NODE_OPERATOR(operator*, multiply)
CAROM_NODE_OPERATOR(operator/, divide)
CAROM_NODE_OPERATOR(less, less)
#undef CAROM_NODE_OPERATOR

inline Node operator-(Node a) { return -1.0 * a; }

}  // namespace carom::hybrid
