#include "equations/typed_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "equations/reading/declarations.hpp"
#include "equations/reading/shape_reader.hpp"
#include "equations/reading/switcher.hpp"
#include "equations/reading/transition_reader.hpp"
#include "equations/running/chart_dynamics.hpp"

namespace carom::equations {
namespace {

void add_flows(const Setting& root, Declarations& declared, Switcher& switcher, Chart& chart) {
  const std::vector<NamedFormula> common = declared.parse_for_variables(root, "flow");
  const std::vector<Setting> tables = root.elements_of("mode");
  for (std::size_t mode = 0; mode < chart.modes.size(); ++mode) {
    // The variables keep the order of [state], so the order in which the rates are written changes no bit.
    std::map<std::size_t, const Formula*> rates;
    for (const auto& [name, formula] : common) rates[declared.symbol_of(name)] = formula;
    if (!tables.empty()) {
      for (const auto& [name, formula] : declared.parse_for_variables(tables[mode], "flow"))
        rates[declared.symbol_of(name)] = formula;
    }
    for (const auto& [symbol, formula] : rates) {
      const NodeId rate = switcher.switched_rate(declared.scope_of(mode).number(*formula));
      if (chart.graph.as_number(rate) != 0) chart.modes[mode].flows.push_back({symbol, rate});
    }
  }
}

void add_outputs(const Setting& root, Declarations& declared, Chart& chart, hybrid::Model::Definition& definition) {
  constexpr std::size_t most_outputs = 30 * most_terms;
  if ((declared.variables.size() + declared.formula_names.size()) * chart.modes.size() > most_outputs) {
    refuse_value(root["mode"], fmt::format("the modes times the outputs are over {0}; the limit is {0}", most_outputs));
  }
  for (const auto* names : {&declared.variables, &declared.formula_names}) {
    for (const std::string& name : *names) definition.outputs.push_back({name});
  }
  if (!declared.mode_names.empty()) definition.outputs.push_back({"mode", {}, true, declared.mode_names});
  for (std::size_t mode = 0; mode < chart.modes.size(); ++mode) {
    std::vector<NodeId>& outputs = chart.modes[mode].outputs;
    for (const std::string& name : declared.variables)
      outputs.push_back(chart.graph.symbol(declared.symbol_of(name)).id);
    for (const std::string& name : declared.formula_names) outputs.push_back(declared.scope_of(mode).value_of(name).id);
    if (!declared.mode_names.empty()) outputs.push_back(chart.graph.number(static_cast<double>(mode)).id);
  }
}

/// The names of a shape's outputs have spaces, so that they differ from all of the user's.
void add_shape(ShapeFormulas read, Chart& chart, hybrid::Model::Definition& definition, Drawing& drawing) {
  for (std::size_t number = 0; number < read.numbers.front().size(); ++number) {
    definition.outputs.push_back(
        {read.shape.outputs.emplace_back(fmt::format("shape {} {}", drawing.shapes.size(), number))});
    for (std::size_t mode = 0; mode < chart.modes.size(); ++mode) {
      chart.modes[mode].outputs.push_back(read.numbers[mode][number]);
    }
  }
  drawing.shapes.push_back(std::move(read.shape));
}

std::vector<bool> parameters_of_start(const Chart& chart, std::size_t count) {
  std::vector<NodeId> of_start = values_in(chart.start);
  std::vector<NodeId> of_motion = values_in(chart.derived);
  for (const Surface& surface : chart.surfaces) of_motion.push_back(surface.gap);
  for (const ChartMode& mode : chart.modes) {
    for (const auto& [symbol, rate] : mode.flows) of_motion.push_back(rate);
    for (const Exit& exit : mode.exits) {
      of_motion.insert(of_motion.end(), exit.times.begin(), exit.times.end());
      if (exit.filter) of_motion.push_back(*exit.filter);
      for (const Assignment& assignment : exit.assignments) of_motion.push_back(assignment.value);
    }
  }
  std::vector<bool> acts_at_start(count);
  for (const auto* formulas : {&of_start, &of_motion}) {
    for (const NodeId id : chart.graph.in_order(*formulas)) {
      const hybrid::Operation& operation = chart.graph[id];
      if (operation.function == Function::symbol && operation.content < count)
        acts_at_start[operation.content] = formulas == &of_start;
    }
  }
  return acts_at_start;
}

}  // namespace

std::shared_ptr<const hybrid::CompiledModel> read_typed_model(const Setting& root, Drawing* drawing) {
  const auto chart = std::make_shared<Chart>();
  Declarations declared(root, *chart);
  hybrid::Model::Definition definition{.name = std::string(typed_model_name), .parameters = declared.parameters};
  Switcher switcher(*chart, declared.parameters.size());
  add_outputs(root, declared, *chart, definition);
  add_flows(root, declared, switcher, *chart);
  for (const Setting& table : root.elements_of("transition")) {
    Drawing::Arrow arrow = read_transition(table, declared, switcher, *chart, definition.event_kinds);
    if (drawing != nullptr) drawing->arrows.push_back(std::move(arrow));
  }
  // Shapes are read for every run, so that their faults show before it and not only in the viewer.
  for (const Setting& table : root.elements_of("shape")) {
    ShapeFormulas read = read_shape(table, declared, *chart);
    if (drawing != nullptr) add_shape(std::move(read), *chart, definition, *drawing);
  }
  if (drawing != nullptr) {
    drawing->variables = declared.variables;
    drawing->acts_at_start = parameters_of_start(*chart, declared.parameters.size());
    drawing->modes = declared.mode_names;
  }
  definition.symbols = chart->symbols;
  const bool draws =
      !chart->draws.empty() || std::ranges::count(chart->transitions, Trigger::rate, &Transition::trigger) > 0;
  return std::make_shared<const hybrid::CompiledModel>(
      std::move(definition), [chart](hybrid::MemberStates& states) { return chart_dynamics(*chart, states); }, draws);
}

}  // namespace carom::equations
