#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "carom/core/vec3.hpp"
#include "scenario/schema/value.hpp"

namespace carom {

/// A reference to one value of a conformed scenario, together with its path. Readers take all their input through
/// Settings, so that any of them can refuse a value with its file, line and key. conform() has checked the types, so
/// the accessors do not.
///
/// A Setting is a handle, like a pointer: even a const one can write a default into the scenario. Adding an entry to a
/// table invalidates the Settings that refer to values inside that table.
class Setting {
 public:
  Setting(Value& value, std::string path) : value_(&value), path_(std::move(path)) {}

  [[nodiscard]] std::optional<Setting> find(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const { return value_->find(key) != nullptr; }

  /// Returns an entry that is known to exist, such as one that is required or has a preset.
  [[nodiscard]] Setting operator[](std::string_view key) const { return find(key).value(); }

  /// Returns an entry, after setting it to `fallback` if it is absent. In this way, defaults that depend on other keys
  /// become part of the resolved scenario that is stored with the result.
  Setting resolve(std::string_view key, decltype(Value::data) fallback) const;

  void replace(decltype(Value::data) data) const { value_->data = std::move(data); }

  [[nodiscard]] double real() const { return std::get<double>(value_->data); }
  [[nodiscard]] double real_or(std::string_view key, double fallback) const {
    return has(key) ? (*this)[key].real() : fallback;
  }
  [[nodiscard]] std::int64_t integer() const { return std::get<std::int64_t>(value_->data); }
  [[nodiscard]] bool flag() const { return std::get<bool>(value_->data); }
  [[nodiscard]] const std::string& text() const { return std::get<std::string>(value_->data); }

  /// Returns a real or an integer as a double, or a text as its index among the `choices`.
  [[nodiscard]] double number(std::span<const std::string> choices) const;

  /// Returns the path of the file that this text names, relative to `folder`. The file must exist. The resolved
  /// scenario gets its absolute path.
  [[nodiscard]] std::filesystem::path resolve_file(const std::filesystem::path& folder) const;

  [[nodiscard]] bool is_list() const { return value_->as<Value::List>() != nullptr; }
  [[nodiscard]] std::vector<Setting> elements() const;

  /// Returns a table's entries, in their written order.
  [[nodiscard]] std::vector<Setting> entries() const;

  /// Returns the elements of an entry that is a list, or none if the entry is absent.
  [[nodiscard]] std::vector<Setting> elements_of(std::string_view key) const {
    return has(key) ? (*this)[key].elements() : std::vector<Setting>();
  }

  /// Returns a list's elements, and refuses the list unless it has one for each axis.
  [[nodiscard]] std::vector<Setting> per_axis(int dimensions) const;
  [[nodiscard]] Vec3 vector(int dimensions) const;
  /// Returns an integer for each axis, with 1 for an axis that the box does not have.
  [[nodiscard]] std::array<std::int64_t, 3> counts(int dimensions) const;

  [[nodiscard]] const Value& value() const { return *value_; }
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Says where the value was written and what its path is, as "drop.toml:12: species.0".
  [[nodiscard]] std::string place() const;

  /// Throws InputError with the place, the value and the advice: "drop.toml:12: box.dimensions is 4; ADVICE".
  [[noreturn]] void refuse(std::string_view advice) const;

  /// Throws InputError with the place and the fault, but without the value: "drop.toml:12: box FAULT".
  [[noreturn]] void complain(std::string_view fault) const;

 private:
  Value* value_;
  std::string path_;
};

}  // namespace carom
