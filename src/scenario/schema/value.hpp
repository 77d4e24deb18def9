#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace carom {

/// Where a value was written. Every value carries its origin, so that a message can point to the line or the option
/// even after overrides have been merged into the scenario.
struct Origin {
  /// The name of a file, or an option such as "--set seed=2". All values from one source share the string.
  std::shared_ptr<const std::string> source;
  /// Lines count from 1. This is 0 if the source has no lines.
  std::uint32_t line = 0;
  /// The column at which the value begins, in letters from 1.
  std::uint32_t column = 0;
  /// For a text in a file, the whole file. A message can then point to one letter of that text.
  std::shared_ptr<const std::string> document;

  /// Returns the source and the line, as "drop.toml:12".
  [[nodiscard]] std::string place() const;
};

/// A scenario, or any part of one, as a tree of TOML values. Carom has a tree of its own because that of the TOML
/// library sorts a table's keys. Their written order matters: it is the order of a grid's axes, for example.
struct Value {
  struct Entry;
  using List = std::vector<Value>;
  using Table = std::vector<Entry>;

  std::variant<bool, std::int64_t, double, std::string, List, Table> data;
  Origin origin;

  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&data);
  }
  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(&data);
  }

  /// Returns an integer or a real as a double, and nothing for any other kind of value.
  [[nodiscard]] std::optional<double> number() const;

  /// Returns a table's entry. Returns null if there is no such entry, or if this value is not a table.
  [[nodiscard]] const Value* find(std::string_view key) const;
  Value* find(std::string_view key);

  /// Returns the elements of an entry that may be one value or a list of them, or none if the entry is absent.
  std::span<Value> elements_of(std::string_view key);

  /// Adds an entry to a table, or replaces the entry that has this key.
  Value& put(std::string_view key, Value value);

  /// Removes the entries with these keys, where a table has them. Does nothing to any other kind of value.
  void remove(std::initializer_list<std::string_view> keys);
};

struct Value::Entry {
  std::string key;
  Value value;
};

/// Writes a value as it would stand after "key = ". Reals read back to the same bits.
std::string to_inline_toml(const Value& value);

/// Writes a table as a whole TOML document.
std::string to_toml(const Value& table);

}  // namespace carom
