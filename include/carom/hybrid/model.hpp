#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "carom/core/export.hpp"
#include "carom/hybrid/expression.hpp"

// Hybrid models: motion by differential equations, interrupted by events. docs/own-models.md shows how to write one.
namespace carom::hybrid {

/// A named number that each member has its own value of.
class Symbol : public Expr {
 public:
  [[nodiscard]] std::size_t index() const { return index_; }

 private:
  friend class Model;
  Symbol(Expr expression, std::size_t index) : Expr(std::move(expression)), index_(index) {}

  std::size_t index_;
};

/// Set by the scenario, and constant.
struct Parameter : Symbol {};

/// A part of the state. It starts at zero, and stays as it is in modes that give it no flow.
struct Variable : Symbol {};

struct Mode {
  std::size_t index;
  bool operator==(const Mode&) const = default;
};

struct EventKind {
  std::size_t index;
};

struct Guard {
  std::size_t index;
};

/// One member's parameters and variables at an instant.
class CAROM_API State {
 public:
  /// Private to the library.
  State(std::span<double> values, Mode mode) : values_(values), mode_(mode) {}

  double& operator[](const Variable& variable) { return values_[variable.index()]; }
  double operator[](const Symbol& symbol) const { return values_[symbol.index()]; }

  /// A formula's value. Unlike the C library's, its sines and logarithms have the same bits on every machine.
  double operator()(const Expr& formula) const;

  [[nodiscard]] Mode mode() const { return mode_; }

 private:
  std::span<double> values_;
  Mode mode_;
};

/// What follows a reset, or the start.
struct Jump {
  Mode to;
  /// Without one, nothing is counted or recorded.
  std::optional<EventKind> event{};
  /// A guard of the new mode that the state lies exactly on, whatever rounding says.
  std::optional<Guard> on{};
  /// Whether it leaves that guard along the tangent, and does not curve into it.
  bool tangential = false;
};

/// The values that a parameter may take. They must be finite too.
struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool excludes_lowest = false;
  bool excludes_highest = false;
  bool whole = false;
};

inline constexpr Range any_number{};
inline constexpr Range positive{.lowest = 0, .excludes_lowest = true};
inline constexpr Range not_negative{.lowest = 0};
inline constexpr Range fraction{.lowest = 0, .highest = 1};

/// A model's equations and state chart. Names are lower-case letters, digits and underscores. The functions that it is
/// given are called from many threads at once, and must depend on their State alone. Members throw InputError.
class CAROM_API Model {
 public:
  using Reset = std::function<Jump(State&)>;
  using Formula = std::function<double(const State&)>;

  explicit Model(std::string name);
  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  /// `help` is one sentence, with the unit.
  Parameter parameter(std::string name, double preset, const Range& range, std::string help);

  /// A parameter whose value is the index of a label. The first is the default.
  Parameter choice(std::string name, std::vector<std::string> labels, std::string help);

  /// A condition on several parameters. `advice` returns nothing if it holds, else what would work for `blamed`.
  void require(const Parameter& blamed, std::function<std::string(const State&)> advice);

  Variable variable();
  EventKind event(std::string name);

  /// Modes may share a label. If there are several labels, the label is the output `mode`.
  Mode mode(std::string label);

  /// In this mode, `variable` changes at `rate`.
  void flow(Mode mode, const Variable& variable, const Expr& rate);

  /// The mode lasts until the first instant at which `gap` is at most zero and falling. Among guards that are crossed
  /// at the same instant, the one that was declared first acts.
  Guard guard(Mode mode, const Expr& gap);

  /// Every guard needs a reset, which must leave the mode, lift the gap or end its fall.
  void on(Guard guard, Reset reset);

  /// Sets the variables at time zero.
  void start(Reset reset);

  void output(std::string name, const Expr& value);
  void output(std::string name, Formula value);
  void integer_output(std::string name, Formula value);

  /// A result that depends on the parameters alone, such as a period. NaN stands for undefined.
  void figure(std::string name, Formula value);

  /// Private to the library.
  struct Definition;
  [[nodiscard]] const Definition& definition() const { return *definition_; }

 private:
  Symbol add_symbol();

  std::unique_ptr<Definition> definition_;
};

/// From now on, scenarios in this program may name the model. Throws InputError if it is incomplete or its name is
/// taken.
CAROM_API void register_model(const Model& model);

}  // namespace carom::hybrid
