#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "equations/chart.hpp"
#include "equations/reading/scope.hpp"
#include "hybrid/definition.hpp"

namespace carom::equations {

/// A formula for one name: a named formula, a variable's rate, or its new value.
struct NamedFormula {
  std::string name;
  const Formula* formula;
};

/// The names that a typed model declares: its parameters, variables, tables, formulas and modes. The readers of flows,
/// transitions and shapes work from these. Every function throws InputError.
class Declarations {
 public:
  /// Gives the chart its symbols, its tables, its start and the names of its modes.
  Declarations(const Setting& root, Chart& chart);

  /// The formula lives as long as this object.
  const Formula& parse(const Setting& setting) { return formulas_.emplace_back(setting, terms_); }
  /// Parses the table `key`, whose entries are named after variables.
  std::vector<NamedFormula> parse_for_variables(const Setting& holder, const std::string& key);

  Scope& scope_of(std::size_t mode) { return scopes_[scope_of_mode_[mode]]; }
  [[nodiscard]] std::size_t symbol_of(const std::string& variable) const { return variable_symbols_.at(variable); }
  [[nodiscard]] std::size_t mode_named(const Setting& name) const;
  /// The modes that the entry `key` names, in order and each once, or all if it is absent.
  [[nodiscard]] std::vector<std::size_t> modes_in(const Setting& holder, const std::string& key) const;

  /// Reserves a name in the result file, and refuses the `entry` if that name is taken.
  void claim(const std::string& name, const Setting& entry);

  std::vector<hybrid::ParameterDefinition> parameters;
  std::vector<std::string> variables;
  /// The names of all formulas, including those that only some modes have.
  std::vector<std::string> formula_names;
  /// This is empty if the scenario has no [[mode]].
  std::vector<std::string> mode_names;

 private:
  void read_parameters(const Setting& root);
  void read_state(const Setting& root);
  std::vector<NamedFormula> read_formulas(const Setting& holder);
  void read_modes(const Setting& root);

  Chart& chart_;
  Vocabulary vocabulary_;
  std::size_t terms_ = 0;
  std::deque<Formula> formulas_;
  /// Each name that is taken, with the path of the key that took it.
  std::map<std::string, std::string> owners_;
  std::map<std::string, std::size_t> variable_symbols_;
  /// The modes that have no formulas of their own share the first scope.
  std::deque<Scope> scopes_;
  std::vector<std::size_t> scope_of_mode_;
  Scope start_;
};

/// The entries of the table `key`, if there is one, in their written order.
std::vector<std::pair<std::string, Setting>> entries_of(const Setting& holder, const std::string& key);

}  // namespace carom::equations
