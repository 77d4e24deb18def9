#include "equations/reading/shape_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace carom::equations {
namespace {

/// The formulas that a shape is given by: the two numbers of each pair, and then the radius or the angle.
struct Outline {
  std::vector<const Formula*> pairs;
  const Formula* single = nullptr;
  bool is_by_corners = false;
};

Outline read_outline(const Setting& table, Declarations& declared) {
  const std::string& kind = table["kind"].text();
  Outline outline{.is_by_corners = kind == "rectangle" && (table.has("from") || table.has("to"))};
  std::vector<std::string> pairs{"center"};
  if (kind == "rectangle") pairs.emplace_back("size");
  if (kind == "line" || outline.is_by_corners) pairs = {"from", "to"};
  const std::string single = kind == "circle" ? "radius" : "angle";
  const std::string needs = fmt::format("this {} needs {}", kind, fmt::join(pairs, " and "));

  for (const std::string key : {"center", "size", "from", "to", "radius", "angle"}) {
    if (table.has(key) && std::ranges::count(pairs, key) == 0 && (key != single || kind == "line"))
      refuse_value(table[key], fmt::format("{}, and has no use for {}", needs, key));
  }
  for (const std::string& key : pairs) {
    if (!table.has(key)) refuse_value(table, fmt::format("{} is missing; {}", key, needs));
    for (const Setting& number : table[key].elements()) outline.pairs.push_back(&declared.parse(number));
    if (table[key].elements().size() != 2) table[key].refuse("give two numbers or formulas, for x and y");
  }
  if (table.has(single)) outline.single = &declared.parse(table[single]);
  return outline;
}

}  // namespace

ShapeFormulas read_shape(const Setting& table, Declarations& declared, Chart& chart) {
  ShapeFormulas read{{table["kind"].text(), table.has("color") ? table["color"].text() : "",
                      table.has("trail") && table["trail"].flag()}};
  const Outline outline = read_outline(table, declared);
  const Formula* const filter = table.has("if") ? &declared.parse(table["if"]) : nullptr;
  const Node hidden = chart.graph.number(NAN);
  const std::size_t count = outline.pairs.size() + (read.shape.kind == "line" ? 0 : 1);
  read.numbers.assign(chart.modes.size(), std::vector(count, hidden.id));

  for (const std::size_t mode : declared.modes_in(table, "mode")) {
    Scope& scope = declared.scope_of(mode);
    std::vector<Node> numbers;
    numbers.reserve(count + 1);
    for (const Formula* formula : outline.pairs) numbers.push_back(scope.number(*formula));
    if (outline.is_by_corners) {
      numbers = {(numbers[0] + numbers[2]) / 2.0, (numbers[1] + numbers[3]) / 2.0, numbers[2] - numbers[0],
                 numbers[3] - numbers[1]};
    }
    numbers.push_back(outline.single != nullptr ? scope.number(*outline.single) : chart.graph.number(0));
    const Node is_shown = filter != nullptr ? scope.condition(*filter) : chart.graph.number(1);
    for (std::size_t index = 0; index < count; ++index) {
      read.numbers[mode][index] = choose(is_shown, numbers[index], hidden).id;
    }
  }
  return read;
}

}  // namespace carom::equations
