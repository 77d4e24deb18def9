#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hybrid/graph.hpp"

// The instructions that the lane kernels carry out. They work on two kinds of operand. A constant has one value for
// each lane throughout a step. A series has a Taylor coefficient for each lane and each power of time.
namespace carom::hybrid {

using ConstantIndex = std::uint32_t;
using SeriesIndex = std::uint32_t;

/// Computes one constant from others, before each step.
struct ConstantInstruction {
  Function function;
  ConstantIndex result;
  ConstantIndex a;
  ConstantIndex b;
  ConstantIndex c;
};

/// A series times a constant factor.
struct Term {
  ConstantIndex factor;
  SeriesIndex series;
  /// Whether the factor is the number 1, so that the multiplication can be skipped.
  bool is_unit;
};

/// A constant plus multiples of series.
struct Combination {
  ConstantIndex offset = 0;
  std::vector<Term> terms;
};

enum class Recurrence : std::uint8_t {
  combination,
  product,
  quotient,
  sine_and_cosine,
  exp,
  log,
  sqrt,
  abs,
  /// A function of `a` whose derivative with respect to `a` is the series `b`.
  integral,
  /// `a` in the lanes where a constant is not zero, and `b` in the others.
  select
};

/// Computes one series from others, power by power.
struct SeriesInstruction {
  Recurrence recurrence;
  /// For an integral, the function that gives its value.
  Function function = Function::number;
  /// A sine's series is followed by its cosine's. That pair, an exponential, a logarithm, an integral and a root are
  /// each followed by one more series, which the recurrence uses as scratch space.
  SeriesIndex result;
  SeriesIndex a = 0;
  SeriesIndex b = 0;
  Combination combination;
  /// For `abs`, the constant that holds the sign of the argument, 1 or -1, from step to step. It is 0 when a member
  /// enters the mode, until the first step sets it. For `select`, the condition.
  ConstantIndex constant = 0;
};

/// A guard whose gap is `offset + factor * series`. Besides the model's own guards there are silent ones, which only
/// end a step where the argument of `abs` changes sign or a square root reaches zero.
struct GuardInstruction {
  ConstantIndex offset;
  ConstantIndex factor;
  SeriesIndex series;
  /// The `index` of the gap in the Equations, or nothing for a silent guard.
  std::optional<std::size_t> guard;
  /// For the silent guard of an `abs`, the sign constant to flip when the guard is crossed.
  std::optional<ConstantIndex> flipped_sign;
  /// For a typed model, the constant that holds the gap's `contact`.
  ConstantIndex contact = 0;
  /// The guard is crossed once the gap has lost this share of its value at the start of the step.
  double reach = 1;
};

/// How a mode is integrated. The compiler chooses the cheapest method that its equations allow.
enum class Method : std::uint8_t {
  /// Takes Taylor steps that are as long as the tolerance allows.
  series,
  /// The motion is a polynomial and no gap is more than quadratic, so one exact step reaches the next event.
  polynomial,
  /// The equations are linear and there are no guards, so a matrix exponential gives the solution.
  linear
};

/// A constant that is copied from a member's parameter, or from a variable that has no flow in this mode.
struct Input {
  std::size_t symbol;
  ConstantIndex constant;
};

/// A constant that is a number in the model's formulas.
struct Literal {
  double number;
  ConstantIndex constant;
};

/// One mode's flows and guards, compiled into flat lists of instructions. The lane kernels interpret these lists, so a
/// model needs no compiler at run time. Each instruction works on all lanes, which makes the cost of interpreting it
/// small.
struct Program {
  Method method = Method::series;
  /// For Method::polynomial, the degree of the motion.
  int degree = 0;
  /// For Method::linear, a row for each rate: its derivative with respect to each moving variable, the rate itself,
  /// and its constant term.
  std::vector<NodeId> linear_system;
  const Graph* graph = nullptr;
  /// Whether it is part of a typed model. Each variable's error is then relative to its own size, whatever its unit.
  bool is_typed = false;
  /// Tells apart the programs that one queue has in turn.
  std::size_t serial = 0;

  /// The symbols of the variables that have a flow in this mode. Their series come first, in this order.
  std::vector<std::size_t> moving;
  /// The time derivative of each moving variable.
  std::vector<Combination> rates;

  ConstantIndex constant_count = 0;
  std::vector<Input> inputs;
  std::vector<Literal> literals;
  std::vector<ConstantIndex> signs;
  std::vector<ConstantInstruction> constant_instructions;

  SeriesIndex series_count = 0;
  std::vector<SeriesInstruction> series_instructions;
  std::vector<GuardInstruction> guards;
  /// The series whose last terms limit the length of a step: the moving variables and the gaps.
  std::vector<SeriesIndex> controlled;
};

/// What a Program is compiled from.
struct Equations {
  struct Flow {
    std::size_t symbol;
    NodeId rate;
  };

  /// A formula whose fall to zero ends a step.
  struct Gap {
    /// The caller's number for it, which an Interruption reports.
    std::size_t index;
    NodeId value;
    /// For a typed model, these two formulas are constant during a step. The value is multiplied by `watch`, which is
    /// the sign that it has now, or zero if it does not matter. `contact` is the number of its leading Taylor
    /// coefficients that are known to be zero until the member has moved.
    NodeId watch = 0;
    NodeId contact = 0;
    /// The series of a root need not be accurate. Its fall ends a step a little short of zero, so that a member comes
    /// there in several steps. One step would round away the digits of the argument, which is the root's square.
    bool is_root = false;
  };

  std::vector<Flow> flows;
  std::vector<Gap> gaps;
  bool is_typed = false;
  /// The symbol that is the time, if there is one. Its size says nothing about that of the motion.
  std::optional<std::size_t> clock;
};

/// The graph gains nodes, and must outlive the program.
Program compile(Graph& graph, const Equations& equations);

}  // namespace carom::hybrid
