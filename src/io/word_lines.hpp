#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

/// Walks through text that a program has written, as lines of words. Every error is an InputError that names the line.
/// A copy keeps the place.
class WordLines {
 public:
  WordLines(std::string_view text, const std::string& name) : rest_(text), name_(&name) {}

  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

  /// Goes to the next line, which must be there: `expected` says what it should hold. Anything after `comment` is no
  /// word.
  void next(std::string_view expected, char comment = '\n');

  /// Passes lines without words too. Returns false at the end.
  bool next_with_words(char comment = '\n');

  /// Returns false if there are fewer.
  bool skip(std::uint64_t lines);

  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  [[nodiscard]] std::size_t line_number() const { return number_; }
  [[nodiscard]] std::string place() const;

  void require_words(std::size_t count, std::string_view expected) const;

  /// Finite.
  [[nodiscard]] double real(std::string_view word) const;
  [[nodiscard]] double real_at(std::size_t index) const { return real(words_[index]); }

  /// Within 32 bits, or from 0 up.
  [[nodiscard]] std::int32_t integer_at(std::size_t index) const;
  [[nodiscard]] std::uint64_t count_at(std::size_t index) const;

  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  std::string_view rest_;
  const std::string* name_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  std::size_t number_ = 0;
};

void split_words(std::string_view text, std::vector<std::string_view>& words, std::string_view separators = " \t");

}  // namespace carom
