#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "equations/chart.hpp"

namespace carom::equations {

/// Turns plain formulas into switched ones (see chart.hpp), and adds the surfaces that they need to the chart.
class Switcher {
 public:
  /// The symbols below `parameter_count` are the parameters.
  Switcher(Chart& chart, std::size_t parameter_count) : chart_(chart), parameter_count_(parameter_count) {}

  NodeId switched(Node plain);

  /// Whether a formula depends on parameters alone.
  bool is_fixed(NodeId id);

 private:
  /// The sign of a formula, as the side of a surface whose gap may be the opposite of that formula.
  struct Sign {
    Node side;
    bool is_opposite;

    [[nodiscard]] Node is_negative() const { return is_opposite ? less(0.0, side) : less(side, 0.0); }
    [[nodiscard]] Node is_positive() const { return Sign{side, !is_opposite}.is_negative(); }
  };

  Node known(NodeId plain);
  Node translate(Function function, Node a, Node b, Node c);
  std::size_t add_surface(Surface surface);
  Node side_of(std::size_t surface) { return chart_.graph.symbol(chart_.surfaces[surface].side); }
  std::pair<std::size_t, bool> comparison_at(Node gap);
  Sign sign_of(Node gap);
  std::size_t branch_point(Node argument);
  Node watched_root(Node root, std::size_t branch);
  Node in_cell(Node argument, std::optional<std::size_t> table);
  Node exponential(Node result, Node exponent);

  Chart& chart_;
  std::size_t parameter_count_;
  std::vector<bool> is_fixed_;
  std::unordered_map<NodeId, NodeId> switched_;
  /// The comparisons by the two sides of their gaps, and the branch points by their gaps.
  std::map<std::pair<NodeId, NodeId>, std::size_t> comparisons_;
  std::unordered_map<NodeId, std::size_t> branch_points_;
};

}  // namespace carom::equations
