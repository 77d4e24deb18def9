#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/run_parts.hpp"
#include "results/table_column.hpp"

// Flat tables of a result's committed numbers. Hold an hdf5::Lock for as long as a table lives. Every function here can
// throw hdf5::Error.
namespace carom {

/// One table of a result, such as its observables, members or events, as rows and columns. It hides the axes of the
/// datasets and the segments of the run, so CSV export and the viewer treat all results alike. Cells are read on
/// demand, so a table may be larger than memory.
class ResultTable {
 public:
  /// The rows that one file holds.
  struct Piece {
    std::uint64_t rows = 0;
    std::vector<TableColumn> columns;
    /// The lengths of the axes that the rows run over, the slowest first. If there are any, the first columns hold
    /// their coordinates.
    std::vector<std::uint64_t> axes;

    /// From this row of the table on, so many stored rows have been passed over.
    struct Skip {
      std::uint64_t row;
      std::uint64_t passed;
    };
    /// The padding of an analysis is no part of its table, which then has fewer rows than its axes span.
    std::vector<Skip> skips;
  };

  /// `name` is one of table_names().
  ResultTable(const std::vector<RunPart>& parts, const std::string& name);

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  /// If the rows run through the frames, once or once for each member, this is the number of frames. Otherwise it is
  /// zero.
  [[nodiscard]] std::uint64_t frames() const { return frames_; }
  [[nodiscard]] const std::vector<std::uint64_t>& axes() const { return pieces_.front().axes; }
  [[nodiscard]] const std::vector<TableColumn>& columns() const { return pieces_.front().columns; }

  TableColumn::Cell cell(std::uint64_t row, std::size_t column);

 private:
  std::vector<Piece> pieces_;
  std::uint64_t rows_ = 0;
  std::uint64_t frames_ = 0;
};

/// The names of the tables that a result has. The most informative one comes first.
std::vector<std::string> table_names(const std::vector<RunPart>& parts);

}  // namespace carom
