#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "results/hdf5/hdf5.hpp"

// Small tables that are written and read whole, such as the obstacles. In memory a table is a list of rows, and in the
// file it is a group with a dataset for each column. Every function throws hdf5::Error.
namespace carom::hdf5 {

/// A cell is a number of `type`, or an array of them.
template <class Cell>
void write_cells(const Handle& group, const std::string& name, hid_t type, const Shape& shape,
                 const std::vector<Cell>& cells) {
  const Handle dataset = create_dataset(group, name, type, shape);
  if (!cells.empty()) write(dataset, type, cells.data());
}

template <class Cell>
std::vector<Cell> read_cells(const Handle& group, const std::string& name, hid_t type, const Shape& shape) {
  const Handle dataset = open(group, name);
  // Only a damaged file claims more numbers than it has bytes for.
  if (shape_of(dataset) != shape || element_count(shape) > H5Dget_storage_size(dataset.id()))
    throw Error("its dataset " + name + " has an unexpected shape");
  std::vector<Cell> cells(element_count(shape) * H5Tget_size(type) / sizeof(Cell));
  if (!cells.empty()) read(dataset, type, cells.data());
  return cells;
}

/// The length of a dataset's first dimension.
inline hsize_t length_of(const Handle& group, const std::string& name) {
  const Shape shape = shape_of(open(group, name));
  if (shape.empty() || shape.front() > INT32_MAX) throw Error("its dataset " + name + " has an unexpected shape");
  return shape.front();
}

/// How a field of a row is stored. It may be a flag, a 32-bit integer, a real number, or three real numbers.
template <class Field>
struct ColumnOf {
  /// Flags are held as bytes, since a vector of bool has no array to pass on.
  using Cell = std::conditional_t<std::is_same_v<Field, bool>, std::uint8_t, Field>;

  static hid_t type() {
    if constexpr (std::is_same_v<Field, bool>) return H5T_NATIVE_UINT8;
    return std::is_same_v<Field, std::int32_t> ? H5T_NATIVE_INT32 : H5T_NATIVE_DOUBLE;
  }

  static Shape shape(Shape of_rows) {
    if constexpr (!std::is_arithmetic_v<Field>) of_rows.push_back(3);
    return of_rows;
  }
};

/// Writes one field of all `rows`, which the file arranges in the given `shape`.
template <class Row, class Field>
void write_column(const Handle& group, const std::string& name, const Shape& shape, const std::vector<Row>& rows,
                  Field Row::* field) {
  using Column = ColumnOf<Field>;
  std::vector<typename Column::Cell> cells(rows.size());
  std::ranges::transform(rows, cells.begin(), field);
  write_cells(group, name, Column::type(), Column::shape(shape), cells);
}

/// Reads what write_column() has written. The first column that is read gives `rows` its size.
template <class Row, class Field>
void read_column(const Handle& group, const std::string& name, const Shape& shape, std::vector<Row>& rows,
                 Field Row::* field) {
  using Column = ColumnOf<Field>;
  const auto cells = read_cells<typename Column::Cell>(group, name, Column::type(), Column::shape(shape));
  rows.resize(cells.size());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row].*field = static_cast<Field>(cells[row]);
}

}  // namespace carom::hdf5
