#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

/// A table with a header, as a person or a spreadsheet saves it. Start files and tables of ensemble members are both
/// read through this class. Cells may be separated by commas, semicolons, tabs, bars or spaces; the separator is the
/// one with which the caller recognises a line as the header. Lines above the header, empty rows, repeats of the header
/// and lines that begin with '#' are skipped.
///
/// The whole file stays in memory, because the decimal mark can be settled only from all the numbers together. Cells
/// are views into that text, so a table cannot be copied. Every fault in the table is an InputError that names a line.
class TextTable {
 public:
  /// Decides whether a line's cells are the header.
  using HeaderTest = std::function<bool(std::span<const std::string>)>;

  /// `expected_header` describes the header, for the message if none is found. If `implied_header` is given, a table
  /// that begins with a row of so many numbers needs no header, and gets that one.
  TextTable(const std::filesystem::path& path, const HeaderTest& is_header, std::string_view expected_header,
            std::vector<std::string> implied_header = {});
  TextTable(const TextTable&) = delete;
  TextTable& operator=(const TextTable&) = delete;
  ~TextTable() = default;

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] std::size_t row_count() const { return lines_.size(); }

  /// The line of the file on which each row begins, counted from 1.
  [[nodiscard]] const std::vector<std::size_t>& lines() const { return lines_; }

  /// Says where a row stands, as "start.csv:3".
  [[nodiscard]] std::string place(std::size_t row) const;
  [[nodiscard]] std::string header_place() const;

  [[nodiscard]] std::span<const std::string_view> cells(std::size_t row) const {
    return std::span(cells_).subspan(row * header_.size(), header_.size());
  }

  /// Returns a cell's text. An empty cell is refused.
  [[nodiscard]] std::string_view text(std::size_t row, std::size_t column) const;

  /// Settles the decimal mark from the columns that hold numbers. Call it before number().
  void find_decimal_mark(std::span<const std::size_t> columns);

  /// Returns a cell's number. One that is not finite, or could be read in two ways, is refused.
  [[nodiscard]] double number(std::size_t row, std::size_t column) const;

  /// Throws InputError about a column whose `heading` looks like a misspelling of the name `meant`.
  [[noreturn]] void refuse_misspelt_column(std::string_view heading, std::string_view meant) const;

 private:
  /// The separator with which the first row has so many numbers and nothing else, or zero.
  [[nodiscard]] char separator_of_numbers(std::size_t count) const;
  void read_rows(std::size_t offset, char separator);

  std::string name_;
  std::string text_;
  std::vector<std::string> header_;
  std::size_t header_line_ = 0;
  /// The cells, row by row, as views into `text_`.
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> lines_;
  char decimal_mark_ = '.';
  /// Whether some cell showed which the decimal mark is. Otherwise the point is only assumed.
  bool mark_is_proven_ = false;
};

}  // namespace carom
