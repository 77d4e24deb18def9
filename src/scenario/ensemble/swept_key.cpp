#include "scenario/ensemble/swept_key.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "carom/core/error.hpp"
#include "scenario/ensemble/ensemble_keys.hpp"
#include "scenario/schema/distribution_reader.hpp"
#include "scenario/schema/overrides.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {
namespace {

constexpr std::string_view parameter_prefix = "parameters.";

bool may_vary(Keys keys, const std::string& path) {
  if (find_key(keys, "parameters") == nullptr) return path != "model" && !path.starts_with("ensemble");
  const bool is_typed = find_key(keys, "state") != nullptr;
  return path.starts_with(parameter_prefix) || path == "t_end" || path == "tolerance" ||
         (is_typed && (path.starts_with("state.") || path == "seed"));
}

/// Checks an entry such as { from, to, count } against `keys`, which declare its fields.
Setting conformed_entry(Value& entry, const std::string& shown, std::vector<Key> keys) {
  for (Key& key : keys) key.path = "entry." + key.path;
  conform_value(entry, keys, {.path = "entry", .type = Key::Type::table}, shown);
  return {entry, shown};
}

void read_spacing(Value written, const std::string& shown, SweptKey& swept) {
  const Setting entry = conformed_entry(
      written, shown,
      {{.path = "from", .required = true},
       {.path = "to", .required = true},
       {.path = "count", .type = Key::Type::integer, .lowest = 1, .highest = max_members, .required = true},
       {.path = "log", .type = Key::Type::flag, .preset = "false"}});
  if (!swept.is_number()) entry.refuse("this key is no number. List its values, in square brackets");
  for (const char* end : {"from", "to"}) {
    if (!swept.rule.admits(entry[end].real())) entry[end].refuse("use " + swept.rule.expectation());
  }
  const Spacing spacing{entry["from"].real(), entry["to"].real(), static_cast<std::uint64_t>(entry["count"].integer()),
                        entry["log"].flag()};
  if (spacing.is_logarithmic && (spacing.from == 0 || spacing.to == 0 || (spacing.from < 0) != (spacing.to < 0))) {
    entry.refuse("even ratios need ends of the same sign, and neither may be zero");
  }
  if (spacing.count > 1 && !std::isfinite(spacing.at(spacing.count - 2) + spacing.at(1) * 0)) {
    entry.refuse("the ends are too far apart for double precision. Bring them closer");
  }
  if (swept.rule.type == Key::Type::integer && !spacing.is_logarithmic && spacing.count > 1 &&
      std::fmod(spacing.to - spacing.from, static_cast<double>(spacing.count - 1)) != 0) {
    entry.refuse("this key takes whole numbers. Choose a count that makes the steps whole, or list the values");
  }
  swept.spacing = spacing;
}

/// Returns a value's label in the result. A text is its own label. A list or a table is written without quotes, and
/// with no spaces but those inside its texts.
std::string label_of(const Value& value) {
  if (const auto* text = value.as<std::string>()) return *text;
  std::string label;
  bool is_in_text = false;
  bool is_escaped = false;
  for (const char letter : to_inline_toml(value)) {
    if (letter == '"' && !is_escaped) {
      is_in_text = !is_in_text;
    } else if (letter != ' ' || is_in_text) {
      label += letter;
    }
    is_escaped = letter == '\\' && !is_escaped;
  }
  return label;
}

}  // namespace

SweptKey::SweptKey(Source from, Keys keys, std::string_view typed_path, Origin where)
    : source(from),
      path(full_path(keys, typed_path)),
      name(path.starts_with(parameter_prefix) ? path.substr(parameter_prefix.size()) : path),
      origin(std::move(where)),
      rule(key_at(keys, path, origin)) {
  rule.may_be_formula = false;
  rule.may_be_declared = false;
  if (!may_vary(keys, path) || (rule.type == Key::Type::table && rule.parent().empty())) {
    throw InputError(fmt::format("{}: {} cannot differ among the members; vary {}", origin.place(), path,
                                 find_key(keys, "parameters") != nullptr ? "parameters, t_end or tolerance"
                                                                         : "a key such as box.packing_fraction"));
  }
  // All of the key's choices are listed from the start, so that each has the same number whichever of them are used.
  if (rule.form == Key::Form::one) {
    for (const std::string& choice : rule.choices) choices.push_back({choice, origin});
  }
}

bool SweptKey::is_number() const {
  return rule.form == Key::Form::one && (rule.type == Key::Type::real || rule.type == Key::Type::integer);
}

void SweptKey::add(Keys keys, Value value) {
  conform_value(value, keys, rule, name);
  if (is_number() && value.as<Value::Table>() != nullptr) {
    Setting(value, name).refuse(fmt::format("list numbers, or vary a part of it, as in {}.uniform.1", path));
  }
  if (const auto* whole = value.as<std::int64_t>(); whole != nullptr && *whole > std::int64_t{1} << 53U) {
    Setting(value, name).refuse("in an ensemble, use a number up to 2^53");
  }
  if (is_number()) {
    listed.push_back(value.number().value());
    return;
  }
  const auto known = std::ranges::find(choices, to_inline_toml(value), to_inline_toml);
  listed.push_back(static_cast<double>(known - choices.begin()));
  if (known == choices.end()) choices.push_back(std::move(value));
}

double SweptKey::at(std::uint64_t index) const {
  if (!listed.empty()) return listed[index];
  return rule.type == Key::Type::integer ? std::round(spacing.at(index)) : spacing.at(index);
}

Value SweptKey::to_value(double number) const {
  return is_number() ? Value{number, origin} : choices[static_cast<std::size_t>(number)];
}

Quantity SweptKey::quantity() const {
  if (is_number()) return {name, rule.type == Key::Type::real ? ValueKind::real : ValueKind::integer};
  Quantity labelled{name, ValueKind::label};
  for (const Value& choice : choices) {
    labelled.labels.push_back(label_of(choice));
  }
  return labelled;
}

SweptKey read_grid_entry(Keys keys, const Value::Entry& entry) {
  SweptKey swept(SweptKey::Source::grid, keys, entry.key, entry.value.origin);
  const std::string shown = "ensemble.grid." + entry.key;
  Value value = entry.value;
  const auto* list = value.as<Value::List>();
  if (value.as<Value::Table>() != nullptr) {
    read_spacing(value, shown, swept);
  } else if (list == nullptr || list->empty()) {
    Setting(value, shown).refuse("give a list of values, or { from = 0.0, to = 1.0, count = 11 }");
  } else {
    for (const Value& element : *list) swept.add(keys, element);
  }
  return swept;
}

SweptKey read_random_entry(Keys keys, const Value::Entry& entry) {
  SweptKey swept(SweptKey::Source::random, keys, entry.key, entry.value.origin);
  const std::string shown = "ensemble.random." + entry.key;
  Value value = entry.value;
  const std::vector<Key> kinds{{.path = "uniform", .form = Key::Form::list},
                               {.path = "normal", .form = Key::Form::list},
                               {.path = "lognormal", .form = Key::Form::list}};
  const Setting table =
      value.as<Value::Table>() != nullptr ? conformed_entry(value, shown, kinds) : Setting(value, shown);
  swept.distribution = read_distribution(table);
  if (!swept.is_number()) table.refuse("only numbers can be drawn. List this key's values in [ensemble.grid]");
  return swept;
}

}  // namespace carom
