#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace carom {

/// ASCII letters only.
std::string to_lower(std::string_view text);

std::string_view trim(std::string_view text);

/// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string> nearest_word(std::string_view word, std::span<const std::string> candidates);

/// Users' text for a message: in quotes, with control characters escaped, and cut if it is long.
std::string quote(std::string_view text);

/// Whether a spreadsheet would take a cell with this text for a formula.
bool is_like_formula(std::string_view text);

/// For XML and HTML, inside an element or an attribute.
std::string escape_markup(std::string_view text);

/// As "4.105 ± 0.013": the error to two digits, and the mean to the same place.
std::string with_error(double mean, double error);

/// As "1.5 GB", in powers of 1000.
std::string format_bytes(double bytes);

}  // namespace carom
