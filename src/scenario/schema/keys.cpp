#include "scenario/schema/keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "carom/core/error.hpp"
#include "core/text.hpp"

namespace carom {
namespace {

std::string range_of(const Key& key) {
  const bool has_low = std::isfinite(key.lowest);
  const bool has_high = std::isfinite(key.highest);
  if (key.excludes_lowest) {
    const std::string high = fmt::format("{} {:.10g}", key.excludes_highest ? " and under" : ", up to", key.highest);
    return fmt::format(" above {:.10g}{}", key.lowest, has_high ? high : "");
  }
  const std::string low = has_low ? fmt::format(" from {:.10g}", key.lowest) : "";
  if (!has_high) return has_low ? low + " up" : "";
  return fmt::format("{} {} {:.10g}", low, key.excludes_highest ? "under" : "to", key.highest);
}

/// Returns a key's path as --set takes it, with the index 0 for any list of tables: "species.0.region.from".
std::string typed_path_of(Keys keys, const Key& key) {
  const Key* const holder = find_key(keys, key.parent());
  if (holder == nullptr) return key.path;
  return join_path(typed_path_of(keys, *holder) + (holder->form == Key::Form::list ? ".0" : ""), key.name());
}

}  // namespace

bool Key::admits(double number) const {
  const bool above = excludes_lowest ? number > lowest : number >= lowest;
  const bool below = excludes_highest ? number < highest : number <= highest;
  return above && below && std::isfinite(number) && (type != Type::integer || number == std::floor(number));
}

std::string Key::expectation_of_one() const {
  switch (type) {
    case Type::real:
      return (std::isfinite(lowest) || std::isfinite(highest) ? "a number" : "a finite number") + range_of(*this) +
             (may_be_drawn ? ", or a distribution" : "") + (may_be_formula ? ", or a formula" : "");
    case Type::integer:
      return "a whole number" + range_of(*this);
    case Type::flag:
      return may_be_table ? "true, false or a table" : "true or false";
    case Type::table:
    case Type::sweep:
      return "a table";
    case Type::mixed:
      return "text or a number";
    case Type::text:
      break;
  }
  if (choices.empty()) return "text in quotes";
  std::string all;
  for (const std::string& choice : choices) {
    if (!all.empty()) all += &choice == &choices.back() ? " or " : ", ";
    all += quote(choice);
  }
  return all;
}

std::string Key::expectation() const {
  std::string one = expectation_of_one();
  switch (form) {
    case Form::list:
      return "a list, each " + one;
    case Form::one_or_list:
      return one + ", or a list of them";
    case Form::list_of_lists:
      return "a list of lists, each entry " + one;
    case Form::one:
      break;
  }
  return one;
}

const Key* find_key(Keys keys, std::string_view path) {
  const auto key = std::ranges::find(keys, path, &Key::path);
  return key == keys.end() ? nullptr : &*key;
}

std::string join_path(std::string_view parent, std::string_view name) {
  return parent.empty() ? std::string(name) : fmt::format("{}.{}", parent, name);
}

void refuse_unknown_key(Keys keys, std::string_view parent, std::string_view shown, std::string_view name,
                        const Origin& origin) {
  const std::string tried = join_path(parent, name);
  std::vector<std::string> siblings;
  std::vector<std::string> same_meaning;
  std::vector<std::string> nearby;
  std::vector<std::string> elsewhere;
  for (const Key& key : keys) {
    const bool is_below = !parent.empty() && key.path.starts_with(join_path(parent, ""));
    const std::string typed = is_below ? std::string(shown) + key.path.substr(parent.size()) : typed_path_of(keys, key);
    if (key.parent() == parent) siblings.emplace_back(key.name());
    if (std::ranges::count(key.mistaken_for, tried) > 0) same_meaning.push_back(typed);
    // In the same table, "interval" is short for "frame_interval", and "count" for "repeat.count".
    if (is_below && (key.name() == name || key.name().ends_with(fmt::format("_{}", name)))) nearby.push_back(typed);
    if (key.name() == name) elsewhere.push_back(typed);
  }
  std::string advice = fmt::format("use one of {}", fmt::join(siblings, ", "));
  if (!same_meaning.empty() || !nearby.empty()) {
    advice = fmt::format("did you mean {}?", fmt::join(same_meaning.empty() ? nearby : same_meaning, " or "));
  } else if (!elsewhere.empty()) {
    advice = fmt::format("did you mean {}, in another table?", fmt::join(elsewhere, " or "));
  } else if (const auto nearest = nearest_word(name, siblings)) {
    advice = fmt::format("did you mean {}?", join_path(shown, *nearest));
  }
  throw InputError(fmt::format("{}: unknown key {}; {}", origin.place(), quote(join_path(shown, name)), advice));
}

}  // namespace carom
