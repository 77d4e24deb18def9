#include "formats/text/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "formats/text/text_file.hpp"
#include "formats/text/typed_number.hpp"

namespace carom {
namespace {

/// Comments begin with '#', but so do a spreadsheet's error values, such as #DIV/0!, and the ##### of a cell that is
/// too narrow. A row that begins with one of those must be refused, not silently skipped.
bool is_comment(std::string_view line) {
  constexpr std::array errors{"#div/", "#n/a",    "#name?",  "#null!", "#num!",
                              "#ref!", "#value!", "#spill!", "#calc!", "#error!"};
  if (!line.starts_with('#')) return false;
  const std::string begin = to_lower(line.substr(0, 8));
  const std::size_t after_marks = std::min(line.find_first_not_of('#'), line.size());
  const bool is_too_wide = after_marks > 2 && line.substr(after_marks).find_first_of(",;\t") == 0;
  return !is_too_wide && std::ranges::none_of(errors, [&](std::string_view error) { return begin.starts_with(error); });
}

/// Cuts records into cells, as in RFC 4180. The separator ' ' stands for any run of spaces and tabs.
class Splitter {
 public:
  /// Quoted cells are unescaped in place, so `text` changes.
  Splitter(std::string& text, std::size_t offset, char separator) : text_(text), at_(offset), separator_(separator) {}

  [[nodiscard]] bool at_end() const { return at_ >= text_.size(); }
  [[nodiscard]] std::size_t lines_passed() const { return lines_passed_; }

  /// Reads the next record, less any empty cells at its end. Returns false if a quotation mark is not closed, or has
  /// text after it.
  bool read_record(std::vector<std::string_view>& cells) {
    cells.clear();
    skip_blanks();
    if (is_comment(std::string_view(text_).substr(std::min(at_, text_.size()))))
      at_ = std::min(text_.find('\n', at_), text_.size());
    while (peek() != '\n') {
      if (!(peek() == '"' ? read_quoted(cells) : read_bare(cells))) return false;
      if (peek() == separator_) ++at_;
      skip_blanks();
    }
    ++at_;
    ++lines_passed_;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return true;
  }

 private:
  [[nodiscard]] char peek() const { return at_end() ? '\n' : text_[at_]; }
  [[nodiscard]] bool at_cell_end() const {
    return peek() == '\n' || peek() == separator_ || (separator_ == ' ' && peek() == '\t');
  }

  void skip_blanks() {
    while (peek() == ' ' || (peek() == '\t' && separator_ != '\t')) ++at_;
  }

  bool read_bare(std::vector<std::string_view>& cells) {
    const std::size_t first = at_;
    while (!at_cell_end()) ++at_;
    cells.push_back(trim(std::string_view(text_).substr(first, at_ - first)));
    return true;
  }

  bool read_quoted(std::vector<std::string_view>& cells) {
    const std::size_t first = ++at_;
    std::size_t end = first;
    for (;; ++at_) {
      if (at_end()) return false;
      if (text_[at_] == '"') {
        ++at_;
        if (peek() != '"') break;
      }
      if (text_[at_] == '\n') ++lines_passed_;
      text_[end++] = text_[at_];
    }
    cells.push_back(trim(std::string_view(text_).substr(first, end - first)));
    if (separator_ != ' ') skip_blanks();
    return at_cell_end();
  }

  std::string& text_;
  std::size_t at_;
  char separator_;
  std::size_t lines_passed_ = 0;
};

constexpr std::array separators{'\t', ';', ',', '|', ' '};

bool is_number(const std::string& cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

/// Splits a line that may be the header. A leading '#' is dropped, because NumPy writes one there.
std::vector<std::string> split_header(std::string_view line, char separator) {
  std::string text(line.substr(trim(line).starts_with('#') ? line.find('#') + 1 : 0));
  std::vector<std::string_view> cells;
  if (!Splitter(text, 0, separator).read_record(cells)) return {};
  return {cells.begin(), cells.end()};
}

}  // namespace

TextTable::TextTable(const std::filesystem::path& path, const HeaderTest& is_header, std::string_view expected_header,
                     std::vector<std::string> implied_header)
    : name_(path.string()), text_(read_text_file(path, static_cast<std::uintmax_t>(available_memory() / 4))) {
  // A title may happen to name the columns too, so the header is the last line above the first row of numbers that
  // passes the test.
  constexpr std::size_t most_lines_above = 1000;
  char separator = 0;
  std::size_t rows_at = 0;
  std::size_t at = 0;
  for (std::size_t line = 1; at < text_.size() && line <= most_lines_above; ++line) {
    const std::size_t end = std::min(text_.find('\n', at), text_.size());
    const std::string_view content = std::string_view(text_).substr(at, end - at);
    at = end + 1;
    if (separator != 0 && !trim(content).starts_with('#') &&
        std::ranges::count_if(split_header(content, separator), is_number) >= 2) {
      break;
    }
    for (const char candidate : separators) {
      std::vector<std::string> cells = split_header(content, candidate);
      if (!is_header(cells) || (separator != 0 && trim(content).starts_with('#'))) continue;
      header_ = std::move(cells);
      header_line_ = line;
      separator = candidate;
      rows_at = at;
      break;
    }
  }
  if (separator == 0 && !implied_header.empty()) {
    separator = separator_of_numbers(implied_header.size());
    header_ = std::move(implied_header);
  }
  if (separator == 0) {
    throw InputError(fmt::format("{}:1: found no header; the first line is {}. Begin with a line that names {}", name_,
                                 quote(text_.substr(0, text_.find('\n'))), expected_header));
  }
  read_rows(rows_at, separator);
}

char TextTable::separator_of_numbers(std::size_t count) const {
  std::string_view line;
  for (std::size_t at = 0; at < text_.size() && (line.empty() || is_comment(line)); ++at) {
    const std::size_t first = std::exchange(at, std::min(text_.find('\n', at), text_.size()));
    line = trim(std::string_view(text_).substr(first, at - first));
  }
  const auto* const found = std::ranges::find_if(separators, [&](char separator) {
    const std::vector<std::string> cells = split_header(line, separator);
    return cells.size() == count && std::ranges::all_of(cells, is_number);
  });
  return found != separators.end() ? *found : '\0';
}

void TextTable::read_rows(std::size_t offset, char separator) {
  const auto line_ends = static_cast<std::size_t>(std::ranges::count(text_, '\n'));
  cells_.reserve(std::min(header_.size() * line_ends, text_.size()));
  Splitter splitter(text_, offset, separator);
  std::vector<std::string_view> record;
  while (!splitter.at_end()) {
    const std::size_t line = header_line_ + 1 + splitter.lines_passed();
    if (!splitter.read_record(record)) {
      throw InputError(
          fmt::format("{}:{}: a quotation mark is not closed at the end of its cell; close or remove it", name_, line));
    }
    if (record.empty() || std::ranges::equal(record, header_)) continue;
    // Where spaces separate the cells, a missing cell leaves no trace and would shift the rest, so short rows are
    // refused.
    if (record.size() > header_.size() || (separator == ' ' && record.size() < header_.size())) {
      throw InputError(
          fmt::format("{}:{}: the row has {} cells, but the header on line {} names {}; give one for each column{}",
                      name_, line, record.size(), header_line_, header_.size(),
                      separator == ',' ? ", and use decimal points or put numbers with commas in quotes" : ""));
    }
    record.resize(header_.size());
    cells_.insert(cells_.end(), record.begin(), record.end());
    lines_.push_back(line);
  }
  if (lines_.empty()) throw InputError(fmt::format("{}: no rows follow the header; add at least one", header_place()));
}

std::string TextTable::place(std::size_t row) const { return fmt::format("{}:{}", name_, lines_[row]); }
std::string TextTable::header_place() const { return fmt::format("{}:{}", name_, header_line_); }

std::string_view TextTable::text(std::size_t row, std::size_t column) const {
  const std::string_view cell = cells_[row * header_.size() + column];
  if (cell.empty())
    throw InputError(fmt::format("{}: {} is empty; give a value in every row", place(row), header_[column]));
  return cell;
}

void TextTable::find_decimal_mark(std::span<const std::size_t> columns) {
  for (std::size_t row = 0; row < row_count(); ++row) {
    for (const std::size_t column : columns) {
      const auto mark = decimal_mark_in(text(row, column));
      if (!mark) continue;
      decimal_mark_ = *mark;
      mark_is_proven_ = true;
      return;
    }
  }
}

double TextTable::number(std::size_t row, std::size_t column) const {
  const std::string_view cell = text(row, column);
  const auto refuse = [&](std::string_view advice) {
    return InputError(fmt::format("{}: {} is {}; {}", place(row), header_[column], quote(cell), advice));
  };
  // "1.234" among decimal commas, or "1,234" among decimal points, may be a mistyped decimal as well as a thousand.
  const char other_mark = decimal_mark_ == '.' ? ',' : '.';
  if (std::ranges::count(cell, other_mark) == 1 && cell.find(decimal_mark_) == std::string_view::npos &&
      parse_number(cell, other_mark)) {
    throw refuse(mark_is_proven_
                     ? fmt::format("other numbers here have the decimal mark '{}'. Use it throughout, and "
                                   "do not group thousands",
                                   decimal_mark_)
                     : "the comma could mark decimals or thousands. Use a decimal point, and do not group thousands");
  }
  const std::optional<double> value = parse_number(cell, decimal_mark_);
  if (!value || !std::isfinite(*value)) throw refuse("use a finite number, such as 1.5 or 2e-3");
  return *value;
}

void TextTable::refuse_misspelt_column(std::string_view heading, std::string_view meant) const {
  throw InputError(
      fmt::format(R"({}: the column {} is unknown; name it "{}" to have it read, or something else to have it ignored)",
                  header_place(), quote(heading), meant));
}

}  // namespace carom
