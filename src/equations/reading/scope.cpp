#include "equations/reading/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/text.hpp"
#include "equations/reading/functions.hpp"

namespace carom::equations {
namespace {

/// These are in the order of Draw.
constexpr std::array distributions{"uniform", "normal", "exponential"};

constexpr std::size_t most_work = 30 * most_terms;

const BuiltInFunction* find_function(const std::string& name) {
  const auto found = std::ranges::find(built_in_functions(), name, &BuiltInFunction::name);
  return found == built_in_functions().end() ? nullptr : &*found;
}

void check_arguments(const Formula& formula, const Item& call, std::size_t fewest, std::size_t most) {
  if (call.arguments >= fewest && call.arguments <= most) return;
  formula.refuse(call.offset, fmt::format("{} takes {}{}, and has {}", call.name, most > fewest ? "at least " : "",
                                          counted(fewest, "argument"), call.arguments));
}

}  // namespace

bool is_function(const std::string& name) {
  return find_function(name) != nullptr || std::ranges::count(distributions, name) > 0;
}

void Scope::define(const std::string& name, const Formula& formula, Draws draws) {
  definitions_[name] = {&formula, draws};
}

void Scope::define(const std::string& name, Node value) { definitions_[name] = {.meaning = Meaning{value}}; }

Node Scope::value_of(const std::string& name) {
  if (!definitions_.contains(name)) return chart_.graph.number(NAN);
  resolve(name);
  return definitions_.at(name).meaning.value().node;
}

Node Scope::condition(const Formula& formula) {
  const Meaning meaning = read(formula, Draws::refused);
  if (!meaning.is_condition) formula.refuse(0, "this is a number, and a condition is needed; compare it, as in x > 0");
  return meaning.node;
}

Scope::Meaning Scope::read(const Formula& formula, Draws draws) {
  for (const Item& item : formula.items()) {
    if (item.kind == Item::Kind::name && definitions_.contains(item.name)) resolve(item.name);
  }
  return build(formula, draws);
}

/// Builds a named formula after all those that it uses. A chain of them may be very long, so this does not recurse.
void Scope::resolve(const std::string& name) {
  struct Visit {
    const std::string* name;
    Definition* definition;
    std::size_t next_item = 0;
  };
  std::vector<Visit> path;
  if (Definition& first = definitions_.at(name); !first.meaning) path.push_back({&name, &first});
  while (!path.empty()) {
    Definition& current = *path.back().definition;
    current.is_open = true;
    if (path.back().next_item == current.formula->items().size()) {
      current.meaning = build(*current.formula, current.draws);
      current.is_open = false;
      path.pop_back();
      continue;
    }
    const Item& item = current.formula->items()[path.back().next_item++];
    const auto used = item.kind == Item::Kind::name ? definitions_.find(item.name) : definitions_.end();
    if (used == definitions_.end() || used->second.meaning) continue;
    if (used->second.is_open) {
      std::string circle;
      for (auto visit = std::ranges::find(path, &used->second, &Visit::definition); visit != path.end(); ++visit) {
        circle += circle.size() < 300 ? *visit->name + " -> " : "";
      }
      current.formula->refuse(item.offset, fmt::format("these depend on each other in a circle: {}{}; work out one of "
                                                       "them without the others",
                                                       circle, item.name));
    }
    path.push_back({&used->first, &used->second});
  }
}

Scope::Meaning Scope::build(const Formula& formula, Draws draws) {
  vocabulary_.work += formula.items().size();
  if (vocabulary_.work > most_work) {
    formula.refuse(0, fmt::format("with the formulas of each mode written out, the model has over {0} operations; the "
                                  "limit is {0}",
                                  most_work));
  }
  std::vector<Meaning> stack;
  for (const Item& item : formula.items()) {
    if (item.kind == Item::Kind::call) {
      const Meaning result = meaning_of_call(formula, item, std::span(stack).last(item.arguments), draws);
      stack.resize(stack.size() - item.arguments);
      stack.push_back(result);
    } else {
      stack.push_back(item.kind == Item::Kind::name ? meaning_of_name(formula, item)
                                                    : Meaning{chart_.graph.number(item.number)});
    }
  }
  return stack.back();
}

Scope::Meaning Scope::meaning_of_name(const Formula& formula, const Item& item) {
  const std::string& name = item.name;
  if (const auto defined = definitions_.find(name); defined != definitions_.end())
    return defined->second.meaning.value();
  if (const auto symbol = vocabulary_.symbols.find(name); symbol != vocabulary_.symbols.end())
    return {chart_.graph.node(symbol->second)};
  if (name == "pi") return {chart_.graph.number(std::numbers::pi)};
  if (name == "true" || name == "false") return {chart_.graph.number(name == "true" ? 1 : 0), true};

  if (std::ranges::count(vocabulary_.formulas_of_modes, name) > 0)
    formula.refuse(item.offset, fmt::format("only other modes have the formula {}; give it in [formulas] too", name));
  if (is_function(name) || vocabulary_.tables.contains(name))
    formula.refuse(item.offset, fmt::format("{0} is a function; give its arguments in brackets, as in {0}(x)", name));
  if (name == "mode") formula.refuse(item.offset, "formulas cannot name the mode; give the mode formulas of its own");
  if (name == "time") formula.refuse(item.offset, R"(unknown name "time"; did you mean t?)");
  std::vector<std::string> names;
  names.reserve(vocabulary_.symbols.size() + definitions_.size() + 1);
  for (const auto& [known, symbol] : vocabulary_.symbols) names.push_back(known);
  for (const auto& [known, definition] : definitions_) {
    if (!vocabulary_.symbols.contains(known)) names.push_back(known);
  }
  names.emplace_back("pi");
  formula.refuse(item.offset, fmt::format("unknown name {}; {}", quote(name), advice_for(name, names, "names")));
}

Scope::Meaning Scope::meaning_of_call(const Formula& formula, const Item& item, std::span<const Meaning> arguments,
                                      Draws draws) {
  std::vector<Node> nodes(arguments.size());
  std::ranges::transform(arguments, nodes.begin(), &Meaning::node);
  if (const BuiltInFunction* const function = find_function(item.name)) {
    check_arguments(formula, item, function->fewest_arguments, function->most_arguments);
    if (!std::ranges::all_of(arguments.first(function->conditions), &Meaning::is_condition))
      formula.refuse(item.offset, fmt::format("{} has a number where it needs a condition, such as x > 0", item.name));
    const bool chooses_condition = item.name == "if" && std::ranges::all_of(arguments, &Meaning::is_condition);
    return {function->make(nodes), function->gives_condition || chooses_condition};
  }
  if (const auto table = vocabulary_.tables.find(item.name); table != vocabulary_.tables.end()) {
    check_arguments(formula, item, 1, 1);
    return {call(Function::table, nodes[0], chart_.graph.number(static_cast<double>(table->second)))};
  }
  if (const std::optional<Node> drawn = draw(formula, item, nodes, draws)) return {*drawn};

  if (definitions_.contains(item.name) || vocabulary_.symbols.contains(item.name))
    formula.refuse(item.offset, fmt::format("{0} is no function; for a product, write {0} * (...)", item.name));
  std::vector<std::string> names(distributions.begin(), distributions.end());
  for (const auto& [name, index] : vocabulary_.tables) names.push_back(name);
  for (const BuiltInFunction& function : built_in_functions()) {
    if (is_name(function.name)) names.emplace_back(function.name);
  }
  formula.refuse(item.offset,
                 fmt::format("unknown function {}; {}", quote(item.name), advice_for(item.name, names, "functions")));
}

std::optional<Node> Scope::draw(const Formula& formula, const Item& item, std::span<const Node> arguments,
                                Draws draws) {
  const auto* const named = std::ranges::find(distributions, item.name);
  if (named == distributions.end()) return std::nullopt;
  if (draws == Draws::refused) {
    formula.refuse(item.offset, fmt::format("{} draws a random number, which only do, after and [state] may; keep the "
                                            "draw in a variable of the state",
                                            item.name));
  }
  const auto kind = static_cast<Draw>(named - distributions.begin());
  const std::size_t count = kind == Draw::exponential ? 1 : 2;
  if (!arguments.empty()) check_arguments(formula, item, count, count);
  const std::size_t symbol = chart_.add_symbol();
  chart_.draws[symbol] = kind;
  const Node standard = chart_.graph.symbol(symbol);
  if (arguments.empty()) return standard;
  if (kind == Draw::exponential) return arguments[0] * standard;
  return arguments[0] + (kind == Draw::uniform ? arguments[1] - arguments[0] : arguments[1]) * standard;
}

}  // namespace carom::equations
