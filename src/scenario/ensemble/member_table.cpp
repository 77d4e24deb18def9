#include "scenario/ensemble/member_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "formats/text/text_table.hpp"
#include "scenario/schema/overrides.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

/// Reduces a heading to the form of a key, without a unit in brackets: "Rest speed (m/s)" becomes "Rest_speed".
std::string plain_name(std::string_view heading) {
  heading = trim(heading);
  if (heading.ends_with(')') || heading.ends_with(']')) heading = heading.substr(0, heading.find_last_of("(["));
  std::string name(heading);
  while (name.ends_with(':') || name.ends_with('*') || name.ends_with(' ') || name.ends_with('\n')) name.pop_back();
  if (name.find('.') == std::string::npos) {
    std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == '-' || letter == '\n'; }, '_');
  }
  return name;
}

/// Spells a heading as its key does. Capitals matter only where a typed model has names that differ in nothing else.
std::string key_name(Keys keys, std::string_view heading) {
  std::string name = plain_name(heading);
  if (find_key(keys, full_path(keys, name)) != nullptr) return name;
  std::string lower = to_lower(name);
  for (const Key& key : keys) {
    const bool is_declared = key.parent() == "parameters" || key.parent() == "state";
    if (is_declared && (to_lower(key.name()) == lower || to_lower(key.path) == lower)) return key.path;
  }
  return lower;
}

/// A dotted heading counts as a key if its first part names a table, so that a mistake in the rest is refused, not
/// ignored.
bool names_a_key(Keys keys, const std::string& name) {
  if (to_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") != std::string::npos) return false;
  const std::string path = full_path(keys, name);
  const std::size_t dot = name.find('.');
  const Key* const key = find_key(keys, dot == std::string::npos ? path : path.substr(0, dot));
  return key != nullptr && key->path != "model" && (key->type == Key::Type::table) == (dot != std::string::npos);
}

/// Refuses an unknown heading that looks like a misspelling of a key, since ignoring it would lose its values.
void refuse_likely_slip(const TextTable& table, const std::string& heading, Keys keys, std::span<const SweptKey> read) {
  std::vector<std::string> names;
  std::vector<const Key*> absent;
  for (const Key& key : keys) {
    const auto is_read = [&](const SweptKey& swept) { return swept.rule.path == key.path; };
    // Of a typed model's keys, only those at the top and its parameters and variables can vary.
    const bool is_of_chart = find_key(keys, "state") != nullptr && !key.parent().empty() &&
                             key.parent() != "parameters" && key.parent() != "state";
    if (key.type == Key::Type::table || key.path == "model" || key.parent() == "ensemble" || is_of_chart ||
        std::ranges::any_of(read, is_read)) {
      continue;
    }
    names.emplace_back(key.name());
    absent.push_back(&key);
  }
  const std::string name = to_lower(plain_name(heading));
  const auto nearest = nearest_word(name, names);
  // Almost any short heading is close to a name of one or two letters, so such a name must begin with the heading.
  if (!nearest || (nearest->size() <= 2 && !nearest->starts_with(name))) return;
  const Key& meant = *absent[std::ranges::find(names, *nearest) - names.begin()];
  const Key* const holder = find_key(keys, meant.parent());
  std::string path = meant.parent() == "parameters" ? *nearest : meant.path;
  if (holder != nullptr && holder->form == Key::Form::list) path = fmt::format("{}.0.{}", meant.parent(), *nearest);
  table.refuse_misspelt_column(heading, path);
}

}  // namespace

std::vector<SweptKey> read_member_table(const std::filesystem::path& path, Keys keys, std::vector<std::string>& notes) {
  const auto is_header = [&](std::span<const std::string> cells) {
    return std::ranges::any_of(cells, [&](const std::string& cell) { return names_a_key(keys, key_name(keys, cell)); });
  };
  const bool is_hybrid = find_key(keys, "parameters") != nullptr;
  TextTable table(path, is_header, is_hybrid ? "the model's parameters" : "keys such as box.packing_fraction");

  std::vector<SweptKey> swept;
  std::vector<std::size_t> columns;
  std::vector<std::size_t> number_columns;
  std::vector<std::string> ignored;
  const Origin header{std::make_shared<const std::string>(table.header_place())};
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string& heading = table.header()[column];
    if (!names_a_key(keys, key_name(keys, heading))) {
      if (!heading.empty()) ignored.push_back(heading);
      continue;
    }
    columns.push_back(column);
    if (swept.emplace_back(SweptKey::Source::table, keys, key_name(keys, heading), header).is_number()) {
      number_columns.push_back(column);
    }
  }
  for (const std::string& heading : ignored) refuse_likely_slip(table, heading, keys, swept);
  if (!ignored.empty())
    notes.push_back(fmt::format("{}: ignoring the columns {}", path.string(), fmt::join(ignored, ", ")));

  table.find_decimal_mark(number_columns);
  const auto source = std::make_shared<const std::string>(path.string());
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    const Origin origin{source, static_cast<std::uint32_t>(table.lines()[row])};
    for (std::size_t index = 0; index < swept.size(); ++index) {
      swept[index].add(keys, swept[index].is_number()
                                 ? Value{table.number(row, columns[index]), origin}
                                 : parse_typed_value(table.text(row, columns[index]), origin.place()));
    }
  }
  // Sorting makes the order of the file's columns irrelevant, even to the hash of the input.
  std::ranges::stable_sort(swept, {}, &SweptKey::path);
  return swept;
}

std::uint64_t hash_of_table(std::span<const SweptKey> columns) {
  Hasher hasher;
  for (const SweptKey& column : columns) {
    hasher.add_text(column.path + to_inline_toml({column.choices}));
    for (const double number : column.listed) hasher.add(number);
  }
  return hasher.value();
}

std::uint64_t hash_of_row(std::span<const SweptKey> columns, std::span<const double> numbers) {
  Hasher hasher;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    hasher.add_text(columns[index].path);
    if (!columns[index].is_number() && numbers[index] >= 0) {
      hasher.add_text(to_inline_toml(columns[index].to_value(numbers[index])));
    } else {
      hasher.add(numbers[index]);
    }
  }
  return hasher.value();
}

std::vector<std::uint64_t> hashes_of_rows(std::span<const SweptKey> columns) {
  std::vector<std::uint64_t> hashes(columns.empty() ? 0 : columns.front().size());
  std::vector<double> numbers(columns.size());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    std::ranges::transform(columns, numbers.begin(), [row](const SweptKey& column) { return column.at(row); });
    hashes[row] = hash_of_row(columns, numbers);
  }
  return hashes;
}

std::vector<SweptKey> with_rows(std::span<const SweptKey> columns, Keys keys, std::span<const std::uint64_t> rows) {
  std::vector<SweptKey> chosen;
  for (const SweptKey& column : columns) {
    SweptKey& copy = chosen.emplace_back(column.source, keys, column.path, column.origin);
    for (const std::uint64_t row : rows) copy.add(keys, column.to_value(column.at(row)));
  }
  return chosen;
}

}  // namespace carom
