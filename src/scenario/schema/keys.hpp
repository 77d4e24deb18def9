#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/schema/value.hpp"

namespace carom {

/// The declaration of one key of a scenario: its path, type, range, default and help. Each model has a flat list of
/// these, in which the dotted paths express the nesting. That one list drives checking, defaults, `--set`, `carom new`
/// and the key reference, so they cannot disagree.
struct Key {
  /// A `sweep` is a table whose entries are named after other keys, and a `mixed` value is text or a number. conform()
  /// checks no more than that about either; their readers check the rest.
  enum class Type : std::uint8_t { real, integer, flag, text, table, sweep, mixed };
  /// Whether the key takes one value of its type, or lists of them.
  enum class Form : std::uint8_t { one, list, one_or_list, list_of_lists };

  /// The path has dots, but no indices of lists: "species.count".
  std::string path;
  Type type = Type::real;
  Form form = Form::one;

  /// The range of a number. A number must also be finite.
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool excludes_lowest = false;
  bool excludes_highest = false;
  /// Whether a distribution may take the number's place. It is a table of the keys whose paths lie below this one.
  bool may_be_drawn = false;
  /// Whether a table of the keys below this one may take the place of `true`.
  bool may_be_table = false;
  /// Whether a formula in quotes may take the number's place. Its reader checks the formula.
  bool may_be_formula = false;
  /// Whether a table of the keys below this one may take the number's place, with the number as its `value`.
  bool may_be_declared = false;
  /// Whether the user names this table's entries. Its reader checks them.
  bool is_open = false;
  /// The texts that are allowed, in lower case. If there are none, any text is.
  std::vector<std::string> choices;

  /// The default, written as TOML. conform() fills it in where both the key and the one that it `excludes` are absent.
  std::string preset;
  /// Describes the default for the key reference, if there is no preset, as when the default depends on other keys.
  std::string_view otherwise;
  /// Whether the default depends on t_end. A run that is extended then keeps the value that its first t_end gave.
  bool follows_t_end = false;
  bool required = false;
  /// The name of a key in the same table that cannot stand beside this one. Overriding either removes the other.
  std::string_view excludes;

  /// Paths that do not exist, but that users may try when they mean this key. The message for those suggests this key.
  std::vector<std::string_view> mistaken_for;

  std::string help;

  [[nodiscard]] std::string_view name() const { return std::string_view(path).substr(path.rfind('.') + 1); }
  [[nodiscard]] std::string_view parent() const {
    const std::size_t dot = path.rfind('.');
    return std::string_view(path).substr(0, dot == std::string::npos ? 0 : dot);
  }

  /// Whether a number is finite, within the range, and whole if the key takes integers.
  [[nodiscard]] bool admits(double number) const;

  /// Describes the allowed values for a message, as "a number from 0 to 1".
  [[nodiscard]] std::string expectation() const;

  /// Describes what one element may be, whatever the `form`.
  [[nodiscard]] std::string expectation_of_one() const;
};

using Keys = std::span<const Key>;

const Key* find_key(Keys keys, std::string_view path);

/// Joins "box" and "size" to "box.size". An empty parent gives "size".
std::string join_path(std::string_view parent, std::string_view name);

/// Throws InputError for a key that the table at `parent` does not have, and suggests the key that was probably meant.
/// `shown` is the parent's path as users write it, with indices.
[[noreturn]] void refuse_unknown_key(Keys keys, std::string_view parent, std::string_view shown, std::string_view name,
                                     const Origin& origin);

/// Checks and converts one value as conform() would. `shown` is the value's path for messages.
void conform_value(Value& value, Keys keys, const Key& key, const std::string& shown);

/// Checks every key, type and range of a scenario, converts each number to its key's type, and fills in the presets.
/// Readers can then take values without checking them again. Throws InputError.
void conform(Value& root, Keys keys);

}  // namespace carom
