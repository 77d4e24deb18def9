#include "scenario/schema/key_reference.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace carom {
namespace {

bool uses(const Value& value, std::string_view path) {
  if (const auto* list = value.as<Value::List>()) {
    return std::ranges::any_of(*list, [&](const Value& element) { return uses(element, path); });
  }
  const std::size_t dot = path.find('.');
  const Value* entry = value.find(path.substr(0, dot));
  return entry != nullptr && (dot == std::string_view::npos || uses(*entry, path.substr(dot + 1)));
}

bool is_section(const Key& key) { return key.type == Key::Type::table && key.parent().empty(); }

bool is_part_of_declaration(Keys keys, const Key& key) {
  const Key* const parent = find_key(keys, key.parent());
  return parent != nullptr && parent->may_be_declared;
}

/// Keeps a user's text within one cell of a Markdown table.
std::string cell_text(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter == '|' || (letter >= 0 && letter < ' '); }, ' ');
  return text;
}

}  // namespace

std::string key_reference(Keys keys) {
  std::string text = "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const Key& key : keys) {
    if (is_part_of_declaration(keys, key)) continue;
    if (is_section(key)) {
      text += fmt::format(
          fmt::runtime(key.form == Key::Form::list ? "| **`[[{}]]`** | | | {} |\n" : "| **`[{}]`** | | | {} |\n"),
          key.path, key.help);
      continue;
    }
    std::string fallback = key.preset.empty() ? std::string(key.otherwise) : fmt::format("`{}`", key.preset);
    if (key.required) fallback = "required";
    text += fmt::format("| `{}` | {} | {} | {} |\n", key.path, key.expectation(), fallback, cell_text(key.help));
  }
  return text;
}

std::string unused_keys_comment(Keys keys, const Value& scenario) {
  std::string text = "# More keys; `carom keys MODEL` gives their values and defaults.\n";
  for (const Key& key : keys) {
    if (!is_section(key) && !is_part_of_declaration(keys, key) && !uses(scenario, key.path))
      text += fmt::format("#   {:<25} {}\n", key.path, key.help);
  }
  return text;
}

}  // namespace carom
