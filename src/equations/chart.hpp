#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "hybrid/program.hpp"

// A typed model as data: its formulas, modes and transitions. Each member has one number for each symbol. Besides the
// user's parameters and variables, the symbols hold all that the chart must remember about a member.
//
// Flows and triggers are "switched". In them, every comparison and every kink has been replaced by the side of a
// surface, which is a symbol. That makes them smooth, and constant in form, during a step. The step ends where the
// member reaches a surface, and the side changes there.
namespace carom::equations {

using hybrid::Function;
using hybrid::Graph;
using hybrid::Node;
using hybrid::NodeId;

/// The states in which a formula, the gap, is zero.
struct Surface {
  enum class Kind : std::uint8_t {
    /// The two sides of a comparison or a kink are equal.
    comparison,
    /// The argument of a root or a power is zero. The flow has no Taylor series there.
    branch_point,
    /// The value of a root is zero. Its argument may only touch zero, as the level of a draining tank does.
    root,
    /// The argument of `floor` or of a table reaches the knot before or after that of its Cell.
    cell_end
  };

  Kind kind = Kind::comparison;
  NodeId gap = 0;
  /// For a root, its branch point. For the end of a cell, the comparison at that cell's knot.
  std::size_t partner = 0;
  /// For the end of a cell, the symbol for that end.
  std::size_t end = 0;
  /// For the comparison at the knot of a cell, that cell.
  std::optional<std::size_t> cell;
  /// This is false if other gaps may jump at this surface, so that the flows on its two sides are not both known.
  bool allows_sliding = true;

  /// The symbol for the sign of the gap just after the present instant: 1, -1, 0, or NaN if the gap is NaN.
  std::size_t side = 0;
  /// The symbols for the `watch` and the `contact` of hybrid::Equations::Gap.
  std::size_t watch = 0;
  std::size_t contact = 0;
  /// The symbol for the time at which a step last ended on this surface.
  std::size_t last_hit = 0;
};

/// `floor` and tables have many kinks, the knots. Only one of them is a surface at a time. The cell around that knot
/// reaches to its two neighbours, and moves on when the argument reaches either.
struct Cell {
  NodeId argument = 0;
  /// There is no table for `floor`, whose knots are the whole numbers.
  std::optional<std::size_t> table;
  /// The symbols for the knot and its neighbours. A table's first and last knots have a neighbour at infinity.
  std::size_t knot = 0, below = 0, above = 0;
  /// The symbols for a table's value at the knot, and its slopes on both sides.
  std::size_t height = 0, slope_below = 0, slope_above = 0;
};

struct Assignment {
  std::size_t symbol;
  NodeId value;
};

inline std::vector<NodeId> values_in(const std::vector<Assignment>& assignments) {
  std::vector<NodeId> values(assignments.size());
  std::ranges::transform(assignments, values.begin(), &Assignment::value);
  return values;
}

/// The standard forms of the distributions. A draw is a symbol that gets a new number whenever a formula needs it.
enum class Draw : std::uint8_t { uniform, normal, exponential };

enum class Trigger : std::uint8_t { when, becomes, after, at, every, rate };

struct Transition {
  std::string name;
  /// Its index among the kinds of event.
  std::size_t kind = 0;
  Trigger trigger = Trigger::when;
  /// Without a target the member stays in its mode, and the mode's timers run on.
  std::optional<std::size_t> to;
  bool stops = false;
  /// A symbol. For `when`, it says whether `if` has refused the transition since its condition turned true. For
  /// `becomes`, whether the condition held. For `after`, it is the time that is due, and the next symbol is the
  /// rounding error of that time. For `rate`, it is the integral of the rate that remains until the next event.
  std::size_t memory = 0;
};

/// A transition in one mode that it may leave. Modes can give a formula different meanings.
struct Exit {
  std::size_t transition = 0;
  /// The switched condition of `when`, `becomes` and `rate`.
  std::optional<NodeId> condition;
  /// The delay of `after`, the period of `every`, or the times of `at`.
  std::vector<NodeId> times;
  std::optional<NodeId> filter;
  std::vector<Assignment> assignments;
};

struct ChartMode {
  std::string name;
  /// The switched rates.
  std::vector<hybrid::Equations::Flow> flows;
  std::vector<Exit> exits;
  /// One formula for each output.
  std::vector<NodeId> outputs;
};

struct Chart {
  std::size_t add_symbol() { return symbols++; }

  Graph graph;
  std::size_t symbols = 0;
  /// The symbols for the time, and for the number of random draws so far.
  std::size_t time = 0;
  std::size_t draw_count = 0;
  /// The symbols that may have a flow, and what messages call them.
  std::vector<std::size_t> variables;
  std::unordered_map<std::size_t, std::string> names;
  std::unordered_map<std::size_t, Draw> draws;

  /// The parts of switched formulas that depend on parameters alone. They are computed once for each member.
  std::vector<Assignment> derived;
  std::vector<Assignment> start;
  std::vector<ChartMode> modes;
  std::vector<Transition> transitions;

  /// A surface's gap uses the sides of earlier surfaces only.
  std::vector<Surface> surfaces;
  std::vector<Cell> cells;
  /// The surfaces that must be watched as long as a node's value matters.
  std::unordered_map<NodeId, std::vector<std::size_t>> watched_for;
};

}  // namespace carom::equations
