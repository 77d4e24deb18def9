#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "equations/reading/parser.hpp"
#include "scenario/schema/setting.hpp"

namespace carom::equations {

/// Throws InputError with the line and the column at which a value begins: "ball.toml:14:6: transition.0.to: FAULT".
[[noreturn]] void refuse_value(const Setting& setting, std::string_view fault);

/// Refuses the entry `name` of a table, unless formulas and results can use that name.
void check_name(const Setting& entry, std::string_view name);

/// Suggests the one of the `names` that a `word` may be a slip for, or else lists some of them as the model's `things`.
std::string advice_for(std::string_view word, const std::vector<std::string>& names, std::string_view things);

/// A parsed value of a scenario that is a number or a formula in quotes. Its names have no meaning yet.
class Formula {
 public:
  /// Adds to the model's count of `terms`. Throws InputError. The scenario must outlive the formula.
  Formula(Setting setting, std::size_t& terms);

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }

  /// Throws InputError with the line and the column of the place `offset` in the formula's text.
  [[noreturn]] void refuse(std::size_t offset, std::string_view fault) const;

 private:
  Setting setting_;
  std::vector<Item> items_;
};

}  // namespace carom::equations
