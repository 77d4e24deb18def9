// RFC 4180, in UTF-8.
#include <cmath>
#include <variant>

#include "core/text.hpp"
#include "export/formats.hpp"

namespace carom {
namespace {

struct CsvField {
  Sink& sink;

  void operator()(double number) const {
    if (!std::isnan(number)) sink.print("{}", number);
  }
  void operator()(std::integral auto number) const { sink.print("{}", number); }

  void operator()(std::string_view text) const {
    // An apostrophe keeps a spreadsheet from taking it for a formula.
    const bool is_like_formula = trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
    // Some spreadsheets split at semicolons and tabs too.
    if (!is_like_formula && text.find_first_of("\",;\t\r\n") == std::string_view::npos) {
      sink.write(text);
      return;
    }
    sink.write(is_like_formula ? "\"'" : "\"");
    for (const char& letter : text) sink.write(letter == '"' ? "\"\"" : std::string_view(&letter, 1));
    sink.write("\"");
  }
};

}  // namespace

std::uint64_t write_csv(ResultTable& table, std::span<const std::size_t> frames, Sink& sink) {
  const auto write_line = [&](const auto& cell_in) {
    for (std::size_t column = 0; column < table.columns().size(); ++column) {
      if (column > 0) sink.write(",");
      std::visit(CsvField{sink}, cell_in(column));
    }
    sink.write("\n");
  };
  write_line([&](std::size_t column) { return TableColumn::Cell(table.columns()[column].name()); });

  std::uint64_t written = 0;
  const auto write_row = [&](std::uint64_t row) {
    write_line([&](std::size_t column) { return table.cell(row, column); });
    ++written;
  };
  for (std::uint64_t first = 0; first < table.rows(); first += std::max<std::uint64_t>(table.frames(), 1)) {
    if (table.frames() == 0) write_row(first);
    for (const std::size_t frame : frames) write_row(first + frame);
  }
  sink.close();
  return written;
}

}  // namespace carom
