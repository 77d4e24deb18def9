#include "equations/reading/typed_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "equations/reading/formula.hpp"

namespace carom::equations {
namespace {

/// Each key is compared with all others, so their number has a limit of its own.
constexpr std::size_t most_declarations = 5000;

void read_range(const Setting& range, Key& key) {
  const std::vector<Setting> ends = range.is_list() ? range.elements() : std::vector<Setting>();
  if (ends.size() != 2 || !ends[0].value().number() || !(ends[0].value().number() <= ends[1].value().number()))
    range.refuse("use [lowest, highest], two numbers of which either may be inf or -inf");
  key.lowest = ends[0].value().number().value();
  key.highest = ends[1].value().number().value();
}

void add_declaration(const std::string& table, const std::string& name, Value written, std::vector<Key>& keys) {
  const Setting entry(written, join_path(table, name));
  check_name(entry, name);
  Key key{.path = entry.path(), .may_be_formula = true};
  key.may_be_declared = table == "parameters";
  if (!key.may_be_declared) key.help = "The value at the start.";
  const Value* const value = written.find("value") != nullptr ? written.find("value") : &written;
  key.preset = to_inline_toml(*value);
  if (const auto range = entry.find("range")) read_range(*range, key);
  if (const auto help = entry.find("help"); help && help->value().as<std::string>() != nullptr) key.help = help->text();
  keys.push_back(key);
  if (!key.may_be_declared || written.as<Value::Table>() == nullptr) return;

  keys.push_back({.path = key.path + ".range", .type = Key::Type::mixed, .form = Key::Form::list});
  keys.push_back({.path = key.path + ".help", .type = Key::Type::text});
  key.path += ".value";
  key.may_be_declared = false;
  key.required = true;
  keys.push_back(key);
}

// clang-format off
std::vector<Key> chart_keys() {
  using enum Key::Type;
  using enum Key::Form;
  return {
      {.path = "formulas", .type = table, .is_open = true,
       .help = "Named formulas, in any order. Each is an output."},
      {.path = "tables", .type = table, .is_open = true,
       .help = "Piecewise-linear functions, each as `[[x, y], ...]` or `{ x = [...], y = [...] }`."},
      {.path = "flow", .type = table, .is_open = true,
       .help = "Each variable's rate, in every mode that gives no other. A variable without one is constant."},
      {.path = "mode", .type = table, .form = list,
       .help = "A mode of the state chart. The first is the start."},
      {.path = "mode.name", .type = text, .required = true,
       .help = "What transitions and results call it."},
      {.path = "mode.flow", .type = table, .is_open = true,
       .help = "Rates that replace those of `[flow]`."},
      {.path = "mode.formulas", .type = table, .is_open = true,
       .help = "Formulas that replace those of `[formulas]`."},
      {.path = "transition", .type = table, .form = list,
       .help = "An event. It has one trigger: `when`, `becomes`, `after`, `at`, `every` or `rate`."},
      {.path = "transition.name", .type = text, .otherwise = "`transition_0` and so on",
       .help = "Its kind of event. Several transitions may share one."},
      {.path = "transition.from", .type = text, .form = one_or_list, .otherwise = "every mode",
       .help = "The modes in which it can fire."},
      {.path = "transition.to", .type = text, .otherwise = "the same mode",
       .help = "The mode that it enters."},
      {.path = "transition.when", .type = text,
       .help = "Fires at the first instant at which this condition holds, also on entering a mode."},
      {.path = "transition.becomes", .type = text,
       .help = "Fires each time that this condition turns true."},
      {.path = "transition.after", .lowest = 0, .may_be_formula = true,
       .help = "Fires so long after entering the mode."},
      {.path = "transition.at", .form = one_or_list, .lowest = 0, .may_be_formula = true,
       .help = "Fires at this time."},
      {.path = "transition.every", .lowest = 0, .excludes_lowest = true, .may_be_formula = true,
       .help = "Fires at each multiple of this time, from the first on."},
      {.path = "transition.rate", .lowest = 0, .may_be_formula = true,
       .help = "Fires at Poisson times, with this rate."},
      {.path = "transition.if", .type = text,
       .help = "A condition that is tested when the trigger fires. If it is false, nothing happens."},
      {.path = "transition.do", .type = table, .is_open = true,
       .help = "New values for variables, all computed from the values before."},
      {.path = "transition.stop", .type = flag, .otherwise = "`false`",
       .help = "Ends the member, which is then done."},
      {.path = "shape", .type = table, .form = list,
       .help = "A part of the animation. It has no effect on the motion."},
      {.path = "shape.kind", .type = text, .choices = {"circle", "line", "rectangle"}, .required = true,
       .help = "What is drawn."},
      {.path = "shape.center", .form = list, .may_be_formula = true,
       .help = "x and y of the middle of a circle or a rectangle."},
      {.path = "shape.radius", .lowest = 0, .may_be_formula = true, .otherwise = "a dot",
       .help = "The radius of a circle."},
      {.path = "shape.size", .form = list, .may_be_formula = true,
       .help = "The width and the height of a rectangle."},
      {.path = "shape.angle", .may_be_formula = true, .otherwise = "0",
       .help = "How far a rectangle is turned about its middle, anticlockwise (rad)."},
      {.path = "shape.from", .form = list, .may_be_formula = true,
       .help = "x and y of one end of a line, or of one corner of a rectangle."},
      {.path = "shape.to", .form = list, .may_be_formula = true,
       .help = "x and y of the other end, or of the opposite corner."},
      {.path = "shape.trail", .type = flag, .otherwise = "`false`",
       .help = "Draws the recent path of the middle, or of a line's second end."},
      {.path = "shape.color", .type = text, .choices = {"blue", "orange", "green", "red", "purple", "gray"},
       .otherwise = "blue for a circle, else gray", .help = "Its colour."},
      {.path = "shape.if", .type = text,
       .help = "It is drawn only while this condition holds."},
      {.path = "shape.mode", .type = text, .form = one_or_list, .otherwise = "every mode",
       .help = "It is drawn only in these modes."}};
}
// clang-format on

}  // namespace

std::vector<Key> typed_keys(const Value& root) {
  std::vector<Key> keys;
  std::size_t declarations = 0;
  const auto add_table = [&](const Key& table) {
    keys.push_back(table);
    const Value* const declared = root.find(table.path);
    if (declared == nullptr || declared->as<Value::Table>() == nullptr) return;
    for (auto [name, written] : *declared->as<Value::Table>()) {
      if (++declarations > most_declarations) {
        refuse_value(
            {written, join_path(table.path, name)},
            fmt::format("the model has over {0} parameters and variables; the limit is {0}", most_declarations));
      }
      add_declaration(table.path, name, std::move(written), keys);
    }
  };
  add_table({.path = "parameters",
             .type = Key::Type::table,
             .preset = "{}",
             .help = "Each is a number, or `{ value, range, help }`. `--set` and ensembles may leave out the prefix."});
  add_table({.path = "state",
             .type = Key::Type::table,
             .required = true,
             .help = "The variables, each with its value at the start: a number or a formula."});
  const std::vector<Key> more = chart_keys();
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

}  // namespace carom::equations
