#include "hybrid/compiled_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "carom/core/error.hpp"
#include "hybrid/lanes.hpp"
#include "hybrid/node.hpp"

namespace carom::hybrid {
namespace {

/// Parameters and results become datasets in the same group of a result file, so their names must differ from each
/// other and from the names that Carom uses there.
void check_names(const Model::Definition& model) {
  std::set<std::string> taken(taken_names.begin(), taken_names.end());
  const auto claim = [&](const std::string& name) {
    if (!taken.insert(name).second) {
      throw InputError(fmt::format("model {}: the name {} is taken; choose another", model.name, name));
    }
  };
  for (const ParameterDefinition& parameter : model.parameters) claim(parameter.name);
  for (const OutputDefinition& output : model.outputs) claim(output.name);
  for (const OutputDefinition& figure : model.figures) claim(figure.name);
  for (const std::string& kind : model.event_kinds) {
    claim(count_name(kind));
    claim(first_time_name(kind));
  }
}

void check_complete(const Model::Definition& model) {
  const char* lack = nullptr;
  if (!std::ranges::all_of(model.guards, [](const GuardDefinition& guard) { return guard.reset != nullptr; })) {
    lack = "a guard has no reset; give it one with on()";
  }
  if (!model.start) lack = "it has no start; give it one with start()";
  if (model.modes.empty()) lack = "it has no mode; add one with mode()";
  if (lack != nullptr) throw InputError(fmt::format("model {}: {}", model.name, lack));
}

/// Copies the flows and guards of one mode into a Graph.
class ModeCopier {
 public:
  ModeCopier(const Model::Definition& model, Graph& graph) : model_(model), graph_(graph) {}

  Equations equations_of(Mode mode) {
    Equations equations;
    for (const Flow& flow : model_.modes[mode.index].flows) equations.flows.push_back({flow.symbol, copy(flow.rate)});
    for (std::size_t guard = 0; guard < model_.guards.size(); ++guard) {
      if (model_.guards[guard].mode == mode) equations.gaps.push_back({guard, copy(model_.guards[guard].gap)});
    }
    return equations;
  }

 private:
  NodeId copy(const Expr& formula) {
    const Expr::Node& node = formula.node();
    if (node.function == Function::number) return graph_.number(node.number).id;
    if (node.function == Function::symbol) {
      if (node.symbol < model_.symbols) return graph_.symbol(node.symbol).id;
      throw InputError(fmt::format("model {}: a formula has a symbol of another model; use its own", model_.name));
    }
    if (const auto known = copies_.find(&node); known != copies_.end()) return known->second;
    const NodeId first = copy(node.operands.front());
    return copies_[&node] = graph_.make(node.function, {first, copy(node.operands.back()), first}).id;
  }

  const Model::Definition& model_;
  Graph& graph_;
  std::map<const Expr::Node*, NodeId> copies_;
};

}  // namespace

CompiledModel::CompiledModel(const Model& model)
    : definition(model.definition()),
      graph(std::make_unique<Graph>()),
      guard_places(definition.guards.size(), no_guard) {
  check_complete(definition);
  std::vector<double> labels;
  ModeCopier copier(definition, *graph);
  for (std::size_t mode = 0; mode < definition.modes.size(); ++mode) {
    labels.push_back(static_cast<double>(definition.modes[mode].label));
    const Program& program = programs.emplace_back(compile(*graph, copier.equations_of({mode})));
    for (std::size_t place = 0; place < program.guards.size(); ++place) {
      if (const auto guard = program.guards[place].guard) guard_places[*guard] = static_cast<double>(place);
    }
  }
  if (definition.mode_labels.size() > 1) {
    definition.outputs.push_back(
        {"mode", [labels](const State& state) { return labels[state.mode().index]; }, true, definition.mode_labels});
  }
  check_names(definition);
}

void CompiledModel::set_parameters(std::span<const double> parameters, std::span<double> values) const {
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    values[definition.parameters[index].symbol] = parameters[index];
  }
}

std::optional<ParameterFault> CompiledModel::unmet_requirement(std::span<const double> parameters) const {
  std::vector<double> values(definition.symbols);
  set_parameters(parameters, values);
  return unmet_requirement(State(values, {0}));
}

std::optional<ParameterFault> CompiledModel::unmet_requirement(const State& state) const {
  for (const Requirement& requirement : definition.requirements) {
    if (std::string advice = requirement.advice(state); !advice.empty()) {
      const auto blamed =
          std::ranges::find(definition.parameters, requirement.blamed_symbol, &ParameterDefinition::symbol);
      return ParameterFault{static_cast<std::size_t>(blamed - definition.parameters.begin()), std::move(advice)};
    }
  }
  return std::nullopt;
}

}  // namespace carom::hybrid
