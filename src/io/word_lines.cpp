#include "io/word_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "carom/core/error.hpp"
#include "core/text.hpp"

namespace carom {

void split_words(std::string_view text, std::vector<std::string_view>& words, std::string_view separators) {
  words.clear();
  for (std::size_t first = text.find_first_not_of(separators); first != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, first);
    words.push_back(text.substr(first, end - first));
    first = text.find_first_not_of(separators, end);
  }
}

bool WordLines::skip(std::uint64_t lines) {
  for (; lines > 0 && !rest_.empty(); --lines, ++number_) {
    line_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
  }
  return lines == 0;
}

void WordLines::next(std::string_view expected, char comment) {
  if (!skip(1)) refuse(fmt::format("the file ends here; it should go on with {}", expected));
  split_words(line_.substr(0, line_.find(comment)), words_);
}

bool WordLines::next_with_words(char comment) {
  for (words_.clear(); words_.empty() && !is_at_end();) next("", comment);
  return !words_.empty();
}

std::string WordLines::place() const { return fmt::format("{}:{}", *name_, number_); }

void WordLines::refuse(std::string_view fault) const { throw InputError(fmt::format("{}: {}", place(), fault)); }

void WordLines::require_words(std::size_t count, std::string_view expected) const {
  if (words_.size() != count)
    refuse(fmt::format("the line has {} entries, and should have {}: {}", words_.size(), count, expected));
}

double WordLines::real(std::string_view word) const {
  const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(value)) {
    refuse(fmt::format("{} is no finite number; write one such as -1.5e-3", quote(word)));
  }
  return value;
}

std::int32_t WordLines::integer_at(std::size_t index) const {
  const double value = real_at(index);
  if (value != std::floor(value) || std::abs(value) > INT32_MAX)
    refuse(fmt::format("{} should be a whole number", quote(words_[index])));
  return static_cast<std::int32_t>(value);
}

std::uint64_t WordLines::count_at(std::size_t index) const {
  const double value = real_at(index);
  if (value != std::floor(value) || value < 0 || value > 0x1p62)
    refuse(fmt::format("{} should be a whole number from 0 up", quote(words_[index])));
  return static_cast<std::uint64_t>(value);
}

}  // namespace carom
