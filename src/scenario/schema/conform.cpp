// Checks a scenario against its keys: conform() and conform_value() of keys.hpp.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/text/text_file.hpp"
#include "scenario/schema/keys.hpp"
#include "scenario/schema/setting.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

bool conform_number(Value& value, const Key& key) {
  const std::optional<double> number = value.number();
  if (!number || !key.admits(*number)) return false;
  if (key.type == Key::Type::real) {
    value.data = *number;
  } else if (value.as<double>() != nullptr) {
    if (std::abs(*number) > 0x1p53) return false;
    value.data = static_cast<std::int64_t>(*number);
  }
  return true;
}

bool conform_text(Value& value, const Key& key) {
  // A name such as 1, typed after --set, arrives as a number.
  if (value.as<std::int64_t>() != nullptr && key.choices.empty()) value.data = to_inline_toml(value);
  auto* text = value.as<std::string>();
  if (text == nullptr || text->empty() || text->find('\0') != std::string::npos) return false;
  if (key.choices.empty()) return true;
  if (std::ranges::count(key.choices, to_lower(*text)) == 0) return false;
  *text = to_lower(*text);
  return true;
}

void conform_table(Value& table, Keys keys, std::string_view path, const std::string& shown);

void conform_one(Value& value, Keys keys, const Key& key, const std::string& shown) {
  if (const auto* text = value.as<std::string>(); text != nullptr && is_garbled(*text))
    Setting(value, shown).refuse("some of its letters cannot be read. Save the file as UTF-8");
  bool valid = false;
  switch ((key.may_be_drawn || key.may_be_table || key.may_be_declared) && value.as<Value::Table>() != nullptr
              ? Key::Type::table
              : key.type) {
    case Key::Type::real:
    case Key::Type::integer:
      valid = conform_number(value, key) || (key.may_be_formula && value.as<std::string>() != nullptr);
      break;
    case Key::Type::flag:
      valid = value.as<bool>() != nullptr;
      break;
    case Key::Type::text:
      valid = conform_text(value, key);
      break;
    case Key::Type::table:
      valid = value.as<Value::Table>() != nullptr;
      if (valid && !key.is_open) conform_table(value, keys, key.path, shown);
      break;
    case Key::Type::sweep:
      valid = value.as<Value::Table>() != nullptr;
      break;
    case Key::Type::mixed:
      valid = value.as<Value::Table>() == nullptr && value.as<Value::List>() == nullptr && value.as<bool>() == nullptr;
      break;
  }
  if (!valid) Setting(value, shown).refuse("use " + key.expectation_of_one());
}

void conform_lists(Value& value, Keys keys, const Key& key, const std::string& shown, int depth) {
  if (depth == 0) {
    conform_one(value, keys, key, shown);
    return;
  }
  auto* list = value.as<Value::List>();
  if (list == nullptr) Setting(value, shown).refuse("use " + key.expectation());
  for (std::size_t index = 0; index < list->size(); ++index) {
    conform_lists((*list)[index], keys, key, join_path(shown, std::to_string(index)), depth - 1);
  }
}

void conform_table(Value& table, Keys keys, std::string_view path, const std::string& shown) {
  for (const Value::Entry& entry : std::get<Value::Table>(table.data)) {
    const Key* key = find_key(keys, join_path(path, entry.key));
    if (key == nullptr || key->parent() != path) refuse_unknown_key(keys, path, shown, entry.key, entry.value.origin);
  }
  for (const Key& key : keys) {
    // The first test is the cheaper one, and rules out most keys. A sweep conforms the scenario of every member.
    if (!key.path.starts_with(path) || key.parent() != path) continue;
    const std::string shown_key = join_path(shown, key.name());
    Value* value = table.find(key.name());
    const bool has_rival = !key.excludes.empty() && table.find(key.excludes) != nullptr;
    if (value != nullptr && has_rival) {
      Setting(*value, shown_key)
          .refuse(fmt::format("it cannot stand beside {}. Keep one of the two", join_path(shown, key.excludes)));
    }
    if (value == nullptr && key.required) {
      throw InputError(fmt::format("{}: {} is missing; give {}", table.origin.place(), shown_key, key.expectation()));
    }
    if (value == nullptr && !key.preset.empty() && !has_rival) {
      value = &table.put(key.name(), parse_typed_value(key.preset, table.origin.place()));
    }
    if (value != nullptr) conform_value(*value, keys, key, shown_key);
  }
}

}  // namespace

void conform_value(Value& value, Keys keys, const Key& key, const std::string& shown) {
  // A lone table is accepted for a list of tables, as when [species] is written for [[species]].
  if (key.type == Key::Type::table && key.form == Key::Form::list && value.as<Value::Table>() != nullptr) {
    value = {Value::List{value}, value.origin};
  }
  const bool is_list =
      key.form == Key::Form::list || (key.form == Key::Form::one_or_list && value.as<Value::List>() != nullptr);
  conform_lists(value, keys, key, shown, key.form == Key::Form::list_of_lists ? 2 : static_cast<int>(is_list));
}

void conform(Value& root, Keys keys) { conform_table(root, keys, "", ""); }

}  // namespace carom
