#include "formats/text/word_lines.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "carom/core/error.hpp"
#include "core/text.hpp"

namespace carom {

bool WordLines::take_line() {
  constexpr std::size_t longest_line = 16'000'000;
  std::size_t end = buffer_.find('\n', rest_);
  while (end == std::string::npos) {
    buffer_.erase(0, std::exchange(rest_, 0));
    const std::size_t searched = buffer_.size();
    if (searched > longest_line)
      refuse(fmt::format("the next line is over {} long; give each particle a line", format_bytes(longest_line)));
    if (!stream_.append_to(buffer_)) break;
    end = buffer_.find('\n', searched);
  }
  line_ = std::string_view(buffer_).substr(rest_, end - rest_);
  if (rest_ == buffer_.size()) return false;
  has_line_end_ = end != std::string::npos;
  rest_ = has_line_end_ ? end + 1 : buffer_.size();
  ++number_;
  return true;
}

bool WordLines::skip(std::uint64_t lines) {
  while (lines > 0 && take_line()) --lines;
  split_words(line_.substr(0, line_.find(comment_)), words_);
  return lines == 0;
}

void WordLines::next(std::string_view expected) {
  if (!skip(1)) refuse(fmt::format("the file ends here; it should go on with {}", expected));
}

bool WordLines::next_with_words() {
  while (skip(1)) {
    if (!words_.empty()) return true;
  }
  return false;
}

void WordLines::go_to(std::size_t line_number) {
  if (!skip(line_number - number_)) refuse("the file has changed while it was read; try again");
}

std::string_view WordLines::comment() const {
  const std::size_t mark = line_.find(comment_);
  return mark == std::string_view::npos ? std::string_view() : trim(line_.substr(mark + 1));
}

std::string WordLines::place() const { return number_ > 0 ? fmt::format("{}:{}", name_, number_) : name_; }

void WordLines::refuse(std::string_view fault) const { throw InputError(fmt::format("{}: {}", place(), fault)); }

void WordLines::require_words(std::size_t count, std::string_view expected) const {
  if (words_.size() != count)
    refuse(fmt::format("the line has {} entries, and should have {}: {}", words_.size(), count, expected));
}

double WordLines::real(std::string_view word) const {
  const std::optional<double> value = real_in(word);
  if (!value) refuse(fmt::format("{} is no finite number; write one such as -1.5e-3", quote(word)));
  return *value;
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
