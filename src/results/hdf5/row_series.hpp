#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "results/hdf5/hdf5.hpp"

namespace carom {

/// The chunk shape of a dataset that is extended row by row. There should be few chunks, because their whole index is
/// rewritten at each flush and must never split. Each chunk must also stay small enough for readers to handle.
struct ChunkPlan {
  ChunkPlan(const hdf5::Shape& row_shape, std::size_t element_bytes, hsize_t planned_rows);

  hdf5::Shape chunk;
  hsize_t chunk_count;
};

/// A dataset that is extended row by row, such as the positions in each frame. Short rows are buffered in memory,
/// because each call of the library is slow. Long rows can be written in parts, so that no whole row has to be held in
/// memory.
class RowSeries {
 public:
  /// `fill` is as for hdf5::create_growing_dataset().
  RowSeries(const hdf5::Handle& parent, const std::string& name, hid_t file_type, hdf5::Shape row_shape,
            hsize_t planned_rows, const void* fill = nullptr);

  [[nodiscard]] const hdf5::Handle& dataset() const { return dataset_; }

  /// Appends a row, or the next part of a row that is cut along its first dimension. Use the same type of number in
  /// every call.
  template <class Number>
  void append(std::span<const Number> values) {
    append_bytes(std::as_bytes(values), hdf5::type_of(values.data()), sizeof(Number));
  }

  template <class Number>
  void append_one(Number value) {
    append(std::span<const Number>(&value, 1));
  }

  /// Writes the buffered rows. Call it only between rows.
  void flush();

 private:
  void append_bytes(std::span<const std::byte> bytes, hid_t memory_type, std::size_t element_bytes);
  void write(const void* values, hsize_t rows, hsize_t first_item, hsize_t items);

  hdf5::Shape row_shape_;
  hdf5::Handle dataset_;
  hid_t memory_type_ = H5I_INVALID_HID;
  hsize_t rows_written_ = 0;
  /// How much of a row that comes in parts has been written, counted along the row's first dimension.
  hsize_t items_written_ = 0;
  std::vector<std::byte> gathered_;
  hsize_t rows_gathered_ = 0;
};

}  // namespace carom
