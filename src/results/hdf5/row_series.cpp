#include "results/hdf5/row_series.hpp"

#include <algorithm>
#include <utility>

namespace carom {
namespace {

constexpr hsize_t small_bytes = hsize_t{1} << 18U;

hsize_t divide_up(hsize_t total, hsize_t each) { return (total + each - 1) / each; }

}  // namespace

ChunkPlan::ChunkPlan(const hdf5::Shape& row_shape, std::size_t element_bytes, hsize_t planned_rows) : chunk(row_shape) {
  constexpr hsize_t largest_bytes = hsize_t{1} << 31U;
  constexpr hsize_t few_chunks = 1024;
  const hsize_t row_bytes = hdf5::element_count(row_shape) * element_bytes;

  const hsize_t parts = divide_up(row_bytes, largest_bytes);
  if (parts > 1) chunk.front() = divide_up(chunk.front(), parts);
  const hsize_t wanted_rows = std::max(small_bytes / row_bytes, divide_up(planned_rows, few_chunks));
  const hsize_t most_rows = std::max<hsize_t>(std::min(wanted_rows, largest_bytes / row_bytes), 1);
  // The rows are spread evenly over the chunks, because the last chunk takes its full space however little of it is
  // used.
  const hsize_t rows = divide_up(planned_rows, divide_up(planned_rows, most_rows));
  chunk.insert(chunk.begin(), rows);
  chunk_count = divide_up(planned_rows, rows) * parts;
}

RowSeries::RowSeries(const hdf5::Handle& parent, const std::string& name, hid_t file_type, hdf5::Shape row_shape,
                     hsize_t planned_rows, const void* fill)
    : row_shape_(std::move(row_shape)),
      dataset_(hdf5::create_growing_dataset(parent, name, file_type, row_shape_,
                                            ChunkPlan(row_shape_, H5Tget_size(file_type), planned_rows).chunk, fill)) {}

void RowSeries::append_bytes(std::span<const std::byte> bytes, hid_t memory_type, std::size_t element_bytes) {
  memory_type_ = memory_type;
  const hsize_t row_bytes = hdf5::element_count(row_shape_) * element_bytes;
  if (bytes.size() == row_bytes && row_bytes < small_bytes) {
    gathered_.insert(gathered_.end(), bytes.begin(), bytes.end());
    ++rows_gathered_;
    if (gathered_.size() >= small_bytes) flush();
    return;
  }
  // Any buffered rows precede this one, so they are written first.
  flush();
  const hsize_t items = bytes.size() / (row_bytes / row_shape_.front());
  write(bytes.data(), 1, items_written_, items);
  items_written_ = (items_written_ + items) % row_shape_.front();
  if (items_written_ == 0) ++rows_written_;
}

void RowSeries::flush() {
  if (rows_gathered_ == 0) return;
  write(gathered_.data(), rows_gathered_, 0, row_shape_.empty() ? 0 : row_shape_.front());
  rows_written_ += std::exchange(rows_gathered_, 0);
  gathered_.clear();
}

void RowSeries::write(const void* values, hsize_t rows, hsize_t first_item, hsize_t items) {
  hdf5::Shape count = row_shape_;
  count.insert(count.begin(), rows_written_ + rows);
  if (first_item == 0) hdf5::check(H5Dset_extent(dataset_.id(), count.data()));
  hdf5::Shape start(count.size());
  start[0] = rows_written_;
  count[0] = rows;
  if (count.size() > 1) {
    start[1] = first_item;
    count[1] = items;
  }
  hdf5::write(dataset_, memory_type_, values, start, count);
}

}  // namespace carom
