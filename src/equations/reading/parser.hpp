#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace carom::equations {

inline constexpr int most_nesting = 200;
inline constexpr std::size_t most_terms = 100'000;

/// One item of a formula in postfix order. An operator is a call whose name is its sign. Unary minus is the call "-"
/// with one argument.
struct Item {
  enum class Kind : std::uint8_t { number, name, call };

  Kind kind = Kind::number;
  std::string name;
  double number = 0;
  std::size_t arguments = 0;
  /// Where it stands in the formula's text, in bytes.
  std::size_t offset = 0;
};

/// A fault at one place in a formula's text. Formula::refuse() turns it into a message with the line and the column.
struct FormulaFault {
  std::size_t offset;
  std::string message;
};

/// Parses a formula, and adds its numbers, names and functions to the model's count of `terms`. Throws FormulaFault.
std::vector<Item> parse_formula(std::string_view text, std::size_t& terms);

/// Whether the text can be a name in a formula.
bool is_name(std::string_view text);

}  // namespace carom::equations
