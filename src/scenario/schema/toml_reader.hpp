#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "scenario/schema/value.hpp"

namespace carom {

inline constexpr std::size_t max_scenario_bytes = 16'000'000;

/// Parses a whole TOML document. Throws InputError, which names `source` and the line.
Value parse_toml(std::string_view text, const std::string& source);

/// Parses one value as typed on a command line. What is not valid TOML is taken as text, so words need no quotes.
Value parse_typed_value(std::string_view text, const std::string& source);

/// The file, line and column of the byte `offset` of a text value, as "drop.toml:12:9". For other values it is that of
/// their beginning.
std::string place_in_text(const Origin& origin, std::size_t offset);

}  // namespace carom
