#include "formats/csv/lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "carom/core/error.hpp"
#include "formats/csv/headings.hpp"
#include "formats/text/text_table.hpp"
#include "formats/text/typed_number.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

using Headings = std::span<const std::string>;

std::optional<std::size_t> column_named(Headings header, std::string_view name) {
  const auto found = std::ranges::find(header, name, plain_heading);
  return found != header.end() ? std::optional<std::size_t>(found - header.begin()) : std::nullopt;
}

std::optional<std::size_t> column_of_radii(Headings header) {
  for (const std::string_view name : {"radius", "radii", "r", "diameter", "diameters"}) {
    if (const auto column = column_named(header, name)) return column;
  }
  return std::nullopt;
}

std::optional<std::array<std::size_t, 2>> columns_of_pairs(Headings header) {
  for (const auto& [first, second] : {std::pair("first", "second"),
                                      {"i", "j"},
                                      {"a", "b"},
                                      {"from", "to"},
                                      {"source", "target"},
                                      {"atom1", "atom2"},
                                      {"particle1", "particle2"}}) {
    if (column_named(header, first) && column_named(header, second))
      return std::array{*column_named(header, first), *column_named(header, second)};
  }
  const auto is_word = [](const std::string& cell) {
    return !cell.empty() && !parse_number(cell, '.') && !parse_number(cell, ',') &&
           cell.find_first_of(",;\t|") == std::string::npos;
  };
  if (header.size() != 2 || !std::ranges::all_of(header, is_word)) return std::nullopt;
  return std::array<std::size_t, 2>{0, 1};
}

void require_rows(const TextTable& table, const std::filesystem::path& path) {
  if (table.row_count() == 0) throw InputError(fmt::format("{} has no rows; add some", path.string()));
}

/// A spreadsheet's row of totals would pass for one more ball, since nothing else checks the number of radii.
void refuse_summary_row(const TextTable& table, std::size_t row) {
  constexpr std::array labels{"total", "totals", "grandtotal", "sum", "mean", "average", "count"};
  for (const std::string_view cell : table.cells(row)) {
    if (cell.empty() || std::isalpha(static_cast<unsigned char>(cell.front())) == 0) continue;
    if (std::ranges::count(labels, plain_heading(cell)) > 0)
      throw InputError(fmt::format("{}: the row \"{}\" sums up the others; delete it", table.place(row), cell));
  }
}

}  // namespace

std::vector<double> read_radii_file(const std::filesystem::path& path) {
  TextTable table(path, [](Headings header) { return column_of_radii(header).has_value(); },
                  "a column radius or diameter", {"radius"});
  require_rows(table, path);
  const std::size_t column = column_of_radii(table.header()).value();
  const double share = plain_heading(table.header()[column]).starts_with('d') ? 0.5 : 1;
  table.find_decimal_mark({&column, 1});
  std::vector<double> radii(table.row_count());
  for (std::size_t row = 0; row < radii.size(); ++row) {
    refuse_summary_row(table, row);
    radii[row] = share * table.number(row, column);
    if (radii[row] >= smallest_magnitude && radii[row] <= largest_magnitude) continue;
    throw InputError(fmt::format("{}: the radius is {}; use a positive number, {:g} to {:g}", table.place(row),
                                 radii[row], smallest_magnitude, largest_magnitude));
  }
  return radii;
}

std::vector<ListedPair> read_pairs_file(const std::filesystem::path& path) {
  TextTable table(path, [](Headings header) { return columns_of_pairs(header).has_value(); },
                  "the columns first and second", {"first", "second"});
  require_rows(table, path);
  const std::array columns = columns_of_pairs(table.header()).value();
  table.find_decimal_mark(columns);
  std::vector<ListedPair> pairs(table.row_count());
  for (std::size_t row = 0; row < pairs.size(); ++row) {
    pairs[row].line = table.lines()[row];
    for (std::size_t end = 0; end < 2; ++end) {
      const double id = table.number(row, columns[end]);
      if (!(id >= 0 && id < 0x1p53 && id == std::floor(id)))
        throw InputError(fmt::format("{}: the particle is {}; use a whole number from 0 up", table.place(row), id));
      pairs[row].particles[end] = static_cast<std::int64_t>(id);
    }
  }
  return pairs;
}

}  // namespace carom
