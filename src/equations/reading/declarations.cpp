#include "equations/reading/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/text.hpp"
#include "equations/reading/table_reader.hpp"
#include "equations/reading/typed_keys.hpp"
#include "equations/typed_model.hpp"

namespace carom::equations {
namespace {

constexpr std::size_t most_modes = 1000;
/// The time that HDF5 takes to create the datasets of a result rises with the square of their number.
constexpr std::size_t most_names = 25'000;

}  // namespace

std::vector<std::pair<std::string, Setting>> entries_of(const Setting& holder, const std::string& key) {
  std::vector<std::pair<std::string, Setting>> entries;
  if (const auto table = holder.find(key)) {
    for (const Setting& entry : table->entries())
      entries.emplace_back(entry.path().substr(table->path().size() + 1), entry);
  }
  return entries;
}

Declarations::Declarations(const Setting& root, Chart& chart) : chart_(chart), start_(chart, vocabulary_) {
  read_parameters(root);
  read_state(root);
  for (const auto& [name, entry] : entries_of(root, "tables")) {
    check_name(entry, name);
    if (is_function(name)) refuse_value(entry, fmt::format("{} is a function already; choose another name", name));
    vocabulary_.tables[name] = chart.graph.tables.size();
    chart.graph.tables.push_back(read_table(entry, terms_));
  }
  read_modes(root);
  for (const std::string& name : variables) chart.start.push_back({symbol_of(name), start_.value_of(name).id});
}

void Declarations::claim(const std::string& name, const Setting& entry) {
  if (owners_.size() == most_names) {
    refuse_value(
        entry, fmt::format("the model has over {0} parameters, variables and formulas; the limit is {0}", most_names));
  }
  if (const auto [owner, is_new] = owners_.try_emplace(name, entry.path()); !is_new)
    refuse_value(entry, fmt::format("the name {} is taken by {}; choose another", name, owner->second));
}

void Declarations::read_parameters(const Setting& root) {
  const std::vector<Key> keys = typed_keys(root.value());
  for (const auto& [name, entry] : entries_of(root, "parameters")) {
    claim(name, entry);
    const Setting value = entry.has("value") ? entry["value"] : entry;
    const Formula& formula = parse(value);
    for (const Item& item : formula.items()) {
      if (item.kind != Item::Kind::name || item.name == "pi") continue;
      formula.refuse(item.offset, fmt::format("a parameter is a number, and cannot use the name {}; put what depends "
                                              "on other names in [formulas]",
                                              quote(item.name)));
    }
    const double preset = chart_.graph.as_number(start_.number(formula).id).value();
    const Key& key = *find_key(keys, entry.path());
    if (!key.admits(preset)) value.refuse("use " + key.expectation());
    parameters.push_back({name, chart_.add_symbol(), preset, {key.lowest, key.highest}, {}, key.help});
    vocabulary_.symbols[name] = chart_.graph.symbol(parameters.back().symbol).id;
  }
}

void Declarations::read_state(const Setting& root) {
  const auto entries = entries_of(root, "state");
  if (entries.empty())
    refuse_value(root["state"], "it has no variable; give each its value at the start, as in x = 1.0");
  for (const auto& [name, entry] : entries) {
    claim(name, entry);
    const Formula& formula = parse(entry);
    if (const auto number = entry.value().number()) {
      parameters.push_back({std::string(start_prefix) + name, chart_.add_symbol(), *number, {}, {}, "At the start."});
      start_.define(name, chart_.graph.symbol(parameters.back().symbol));
    } else {
      start_.define(name, formula, Scope::Draws::allowed);
    }
    variables.push_back(name);
  }
  const auto add_variable = [&](const std::string& name) {
    const std::size_t symbol = chart_.variables.emplace_back(chart_.add_symbol());
    chart_.names[symbol] = name;
    vocabulary_.symbols[name] = chart_.graph.symbol(symbol).id;
    return symbol;
  };
  for (const std::string& name : variables) variable_symbols_[name] = add_variable(name);
  chart_.time = add_variable("t");
  chart_.draw_count = chart_.add_symbol();
}

std::vector<NamedFormula> Declarations::read_formulas(const Setting& holder) {
  std::vector<NamedFormula> read;
  for (const auto& [name, entry] : entries_of(holder, "formulas")) {
    check_name(entry, name);
    if (!owners_.contains(name) || vocabulary_.symbols.contains(name)) {
      claim(name, entry);
      formula_names.push_back(name);
      if (!holder.path().empty()) vocabulary_.formulas_of_modes.push_back(name);
    }
    read.push_back({name, &parse(entry)});
  }
  return read;
}

void Declarations::read_modes(const Setting& root) {
  const std::vector<NamedFormula> common = read_formulas(root);
  const auto define = [](const std::vector<NamedFormula>& named, Scope& scope) {
    for (const auto& [name, formula] : named) scope.define(name, *formula);
  };
  define(common, scopes_.emplace_back(chart_, vocabulary_));
  define(common, start_);
  for (const Setting& mode : root.elements_of("mode")) {
    const Setting name = mode["name"];
    if (name.text().size() > 100 || std::ranges::any_of(name.text(), [](unsigned char letter) { return letter < ' '; }))
      refuse_value(name, "use a name of one line and up to 100 bytes");
    if (std::ranges::count(mode_names, name.text()) > 0)
      refuse_value(name, "another mode has this name; choose another");
    if (mode_names.size() == most_modes)
      refuse_value(name, fmt::format("the model has over {0} modes; the limit is {0}", most_modes));
    const std::vector<NamedFormula> own = read_formulas(mode);
    if (mode_names.empty()) define(own, start_);
    mode_names.push_back(name.text());
    chart_.modes.push_back({name.text()});
    scope_of_mode_.push_back(own.empty() ? 0 : scopes_.size());
    if (own.empty()) continue;
    define(common, scopes_.emplace_back(chart_, vocabulary_));
    define(own, scopes_.back());
    // Reading them now keeps the memory of many large scopes within the limit on the work.
    for (const auto& [formula_name, formula] : common) scopes_.back().value_of(formula_name);
  }
  if (!mode_names.empty()) return;
  chart_.modes.emplace_back();
  scope_of_mode_.push_back(0);
}

std::vector<NamedFormula> Declarations::parse_for_variables(const Setting& holder, const std::string& key) {
  std::vector<NamedFormula> read;
  for (const auto& [name, entry] : entries_of(holder, key)) {
    if (!variable_symbols_.contains(name)) {
      refuse_value(
          entry,
          owners_.contains(name)
              ? fmt::format("{} is no variable, but {}; only what is in [state] can change", name, owners_.at(name))
              : fmt::format("[state] has no variable {}; {}", quote(name), advice_for(name, variables, "variables")));
    }
    read.push_back({name, &parse(entry)});
  }
  return read;
}

std::size_t Declarations::mode_named(const Setting& name) const {
  const auto found = std::ranges::find(mode_names, name.text());
  if (found == mode_names.end()) {
    refuse_value(
        name, fmt::format("there is no mode {}; {}", quote(name.text()), advice_for(name.text(), mode_names, "modes")));
  }
  return static_cast<std::size_t>(found - mode_names.begin());
}

std::vector<std::size_t> Declarations::modes_in(const Setting& holder, const std::string& key) const {
  const auto named = holder.find(key);
  std::vector<std::size_t> modes(named ? 0 : chart_.modes.size());
  std::iota(modes.begin(), modes.end(), 0);
  if (!named) return modes;
  for (const Setting& name : named->is_list() ? named->elements() : std::vector{*named})
    modes.push_back(mode_named(name));
  if (modes.empty()) refuse_value(*named, "the list is empty; name a mode, or leave the key out for every mode");
  std::ranges::sort(modes);
  modes.erase(std::ranges::unique(modes).begin(), modes.end());
  return modes;
}

}  // namespace carom::equations
