#include "equations/reading/table_reader.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "equations/reading/formula.hpp"

namespace carom::equations {
namespace {

constexpr const char* table_forms = "use [[x, y], [x, y], ...] or { x = [...], y = [...] }, with at least two points";

void add_point(const Setting& x, const Setting& y, hybrid::Table& table) {
  for (const Setting* coordinate : {&x, &y}) {
    if (!std::isfinite(coordinate->value().number().value_or(NAN))) coordinate->refuse("use a finite number");
  }
  const double place = x.value().number().value();
  if (!table.x.empty() && place <= table.x.back()) {
    x.refuse(fmt::format("the x must rise, so use more than {}. For a jump, use if() in a formula", table.x.back()));
  }
  table.x.push_back(place);
  table.y.push_back(y.value().number().value());
}

}  // namespace

hybrid::Table read_table(const Setting& entry, std::size_t& terms) {
  hybrid::Table table;
  if (entry.is_list()) {
    for (const Setting& point : entry.elements()) {
      if (!point.is_list() || point.elements().size() != 2) entry.refuse(table_forms);
      add_point(point.elements()[0], point.elements()[1], table);
    }
  } else if (entry.has("x") && entry.has("y") && entry["x"].is_list() && entry["y"].is_list() &&
             entry.value().as<Value::Table>()->size() == 2) {
    const std::vector<Setting> x = entry["x"].elements();
    const std::vector<Setting> y = entry["y"].elements();
    if (x.size() != y.size())
      entry.refuse(fmt::format("it has {} x and {} y. Give one y for each x", x.size(), y.size()));
    for (std::size_t point = 0; point < x.size(); ++point) add_point(x[point], y[point], table);
  }
  if (table.x.size() < 2) entry.refuse(table_forms);
  terms += table.x.size();
  if (terms > most_terms)
    refuse_value(entry, fmt::format("with these points, the model has over {0} terms; the limit is {0}", most_terms));
  return table;
}

}  // namespace carom::equations
