#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "equations/chart.hpp"
#include "equations/reading/formula.hpp"

namespace carom::equations {

/// What all scopes of one model share.
struct Vocabulary {
  /// The names that are symbols, such as parameters and variables.
  std::map<std::string, NodeId> symbols;
  /// Each table's index in the graph.
  std::map<std::string, std::size_t> tables;
  /// The formulas that some modes have, although [formulas] lacks them.
  std::vector<std::string> formulas_of_modes;
  /// How many items have been given a meaning. Each mode with formulas of its own reads all the others again.
  std::size_t work = 0;
};

/// Gives the names in formulas their meanings, in one mode or at the start, and so turns formulas into nodes.
class Scope {
 public:
  enum class Draws : std::uint8_t { refused, allowed };

  Scope(Chart& chart, Vocabulary& vocabulary) : chart_(chart), vocabulary_(vocabulary) {}

  /// These hide a symbol or an earlier definition of that name. The formula must outlive the scope.
  void define(const std::string& name, const Formula& formula, Draws draws = Draws::refused);
  void define(const std::string& name, Node value);

  /// The value of a name that has been defined, or NaN for any other. This and the next two throw InputError.
  Node value_of(const std::string& name);
  Node number(const Formula& formula, Draws draws = Draws::refused) { return read(formula, draws).node; }
  Node condition(const Formula& formula);

 private:
  struct Meaning {
    Node node;
    bool is_condition = false;
  };

  struct Definition {
    const Formula* formula = nullptr;
    Draws draws = Draws::refused;
    std::optional<Meaning> meaning;
    /// Whether it is waiting for the formulas that it uses.
    bool is_open = false;
  };

  Meaning read(const Formula& formula, Draws draws);
  void resolve(const std::string& name);
  Meaning build(const Formula& formula, Draws draws);
  Meaning meaning_of_name(const Formula& formula, const Item& item);
  Meaning meaning_of_call(const Formula& formula, const Item& item, std::span<const Meaning> arguments, Draws draws);
  std::optional<Node> draw(const Formula& formula, const Item& item, std::span<const Node> arguments, Draws draws);

  Chart& chart_;
  Vocabulary& vocabulary_;
  std::map<std::string, Definition> definitions_;
};

/// Whether formulas have a function of this name.
bool is_function(const std::string& name);

}  // namespace carom::equations
