#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "equations/chart.hpp"

namespace carom::equations {

/// Builds the switched forms of the functions that are not smooth everywhere, and adds their surfaces to the chart.
class Kinks {
 public:
  explicit Kinks(Chart& chart) : chart_(chart) {}

  /// Whether the function is one of those.
  static bool has_kink(Function function);

  /// Applies it to a switched `argument`. For a comparison, that is the left side less the right one. `second` is the
  /// exponent of a power or the index of a table. The truth values at whose change the result jumps join `jumps`.
  Node apply(Function function, Node argument, Node second, std::vector<NodeId>& jumps);

  /// Returns `result`, which is the exponential of `exponent`, and has steps end where it begins to matter.
  Node exponential(Node result, Node exponent);

 private:
  /// The sign of a formula, as the side of a surface whose gap may be the opposite of that formula.
  struct Sign {
    Node side;
    bool is_opposite;

    [[nodiscard]] Node is_negative() const { return is_opposite ? less(0.0, side) : less(side, 0.0); }
    [[nodiscard]] Node is_positive() const { return Sign{side, !is_opposite}.is_negative(); }
  };

  std::size_t add_surface(Surface surface);
  Node side_of(std::size_t surface) { return chart_.graph.symbol(chart_.surfaces[surface].side); }
  std::pair<std::size_t, bool> comparison_at(Node gap);
  Sign sign_of(Node gap);
  std::size_t branch_point(Node argument);
  Node watched_root(Node root, std::size_t branch);
  std::size_t knot_of(Node argument, std::optional<std::size_t> table);

  Chart& chart_;
  /// The comparisons by the two sides of their gaps, the branch points by their gaps, and the knots by their cells.
  std::map<std::pair<NodeId, NodeId>, std::size_t> comparisons_;
  std::unordered_map<NodeId, std::size_t> branch_points_;
  std::map<std::pair<NodeId, std::optional<std::size_t>>, std::size_t> knots_;
};

}  // namespace carom::equations
