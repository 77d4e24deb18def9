#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "results/hdf5/hdf5.hpp"

namespace carom {

/// One column of a ResultTable. It maps each row to an element of a dataset, and reads that dataset through a small
/// cache, because single reads from HDF5 are slow. Its functions throw hdf5::Error.
class TableColumn {
 public:
  /// The value in one row. A label is given as its text, and a text is valid only until the next read.
  using Cell = std::variant<double, std::int64_t, std::uint64_t, std::string_view>;

  /// How the row number selects an index along one axis of the dataset. The axis adds `stride` * (row / `repeat` %
  /// `size`) to the flat index.
  struct Step {
    std::uint64_t repeat = 1;
    std::uint64_t size = UINT64_MAX;
    std::uint64_t stride = 1;
  };

  /// Only the first `readable` elements of the dataset are ever touched.
  TableColumn(std::string name, hdf5::Handle dataset, std::vector<Step> steps, std::uint64_t offset = 0,
              std::uint64_t readable = UINT64_MAX);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Shows the values 0, 1 and so on of a column of real numbers as these words.
  void set_labels(std::vector<std::string> labels) { labels_ = std::move(labels); }

  Cell cell(std::uint64_t row);

 private:
  enum class Kind : std::uint8_t { real, integer, bits, text };

  const char* element_of(std::uint64_t row);

  std::string name_;
  hdf5::Handle dataset_;
  std::vector<Step> steps_;
  std::uint64_t offset_;
  std::uint64_t readable_;

  Kind kind_ = Kind::real;
  std::size_t element_bytes_ = 8;
  std::vector<std::string> labels_;
  std::int64_t first_label_ = 0;

  std::string cache_;
  std::uint64_t cache_first_ = 0;
  std::uint64_t cache_count_ = 0;
};

}  // namespace carom
