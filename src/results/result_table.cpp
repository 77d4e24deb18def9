#include "results/result_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <variant>

#include "results/analysis_tables.hpp"
#include "results/particles/event_writer.hpp"

namespace carom {
namespace {

using Names = std::vector<std::string>;
using Piece = ResultTable::Piece;

bool is_among(const std::string& name, const Names& names) { return std::ranges::count(names, name) > 0; }

/// Makes a table from the datasets of a group that run over the given axes. If a dataset also has a short axis, such as
/// the species, it becomes several columns, one for each index along that axis.
class GroupTable {
 public:
  GroupTable(const hdf5::Handle& file, const std::string& group, Names axes)
      : group_(hdf5::open(file, group)), axes_(std::move(axes)) {
    const hdf5::Handle parameters = hdf5::open(file, "parameters");
    species_names_ = hdf5::texts_attribute(parameters, "species_names");
    dimensions_ = hdf5::integer_attribute(parameters, "dimension").value_or(3);
    for (const std::string& axis : axes_) piece_.axes.push_back(length_of(axis));
  }

  /// Makes the table from only the first `leading` combinations of the first `leading_axes` axes, which are the
  /// committed ones.
  Piece make(std::uint64_t leading, std::size_t leading_axes) && {
    if (static_cast<double>(leading) * static_cast<double>(repeat_after(leading_axes)) >
        static_cast<double>(repeat_after(0)))
      throw hdf5::Error("it has fewer rows than it counts as committed");
    if (leading_axes == 1 && axes_.size() == 1) readable_rows_ = leading;
    piece_.rows = leading * repeat_after(leading_axes);
    for (const std::string& axis : axes_) add(axis, {axis});
    for (const std::string& name : hdf5::entries(group_)) {
      const hdf5::Handle entry = hdf5::open(group_, name);
      if (hdf5::is_group(entry) || hdf5::is_scale(entry)) continue;
      const Names own = hdf5::axes_of(entry);
      const auto fits = [&](const std::string& axis) {
        return is_among(axis, axes_) || is_among(axis, {"axis", "quantile", "species", "other_species"});
      };
      // An ensemble keeps the coordinates of an analysis' axes in arrays, which lack the analysis' other axes.
      const bool is_whole =
          std::ranges::all_of(axes_, [&](const std::string& axis) { return is_among(axis, own); }) ||
          (!own.empty() && own.back() == name + "_bin") ||
          (!own.empty() && !axes_.empty() && own.back() == axes_.back() && own.back().ends_with("_bin"));
      if (std::ranges::all_of(own, fits) && is_whole) add(name, own);
    }
    return std::move(piece_);
  }

  Piece make() && { return std::move(*this).make(1, 0); }

 private:
  [[nodiscard]] std::uint64_t length_of(const std::string& axis) const {
    const hdf5::Shape shape = hdf5::shape_of(hdf5::open(group_, axis));
    if (shape.size() != 1) throw hdf5::Error("an axis has an unexpected shape");
    return shape.front();
  }

  /// The number of consecutive rows that share their indices along the first `axes` axes.
  [[nodiscard]] std::uint64_t repeat_after(std::size_t axes) const {
    std::uint64_t repeat = 1;
    for (const std::uint64_t length : std::span(piece_.axes).subspan(axes)) repeat *= length;
    return repeat;
  }

  [[nodiscard]] Names suffixes_along(const std::string& axis) const {
    if (axis == "axis") return dimensions_ == 2 || length_of(axis) == 2 ? Names{"x", "y"} : Names{"x", "y", "z"};
    Names suffixes(length_of(axis));
    if (axis != "quantile" && species_names_.size() == suffixes.size()) return species_names_;
    for (std::size_t index = 0; index < suffixes.size(); ++index)
      suffixes[index] = fmt::to_string(hdf5::read_number<double>(hdf5::open(group_, axis), index));
    return suffixes;
  }

  /// The indices along a short axis of the dataset `name` that become columns, each with its column's suffix.
  [[nodiscard]] std::vector<std::pair<std::string, std::uint64_t>> columns_along(const std::string& axis,
                                                                                 const std::string& name) const {
    // A disk moves along x and y, but turns about z.
    if (axis == "axis" && dimensions_ == 2 && name.ends_with("angular_velocity") && length_of(axis) == 3)
      return {{"z", 2}};
    std::vector<std::pair<std::string, std::uint64_t>> columns;
    for (const std::string& suffix : suffixes_along(axis)) columns.emplace_back(suffix, columns.size());
    return columns;
  }

  void add(const std::string& name, const Names& own_axes) {
    const hdf5::Shape shape = hdf5::shape_of(hdf5::open(group_, name));
    if (shape.size() != own_axes.size() || (piece_.rows > 0 && hdf5::element_count(shape) == 0))
      throw hdf5::Error(name + " has another shape than its axes");
    std::vector<TableColumn::Step> steps;
    std::vector<std::pair<std::string, std::uint64_t>> suffixes_and_offsets{{"", 0}};
    std::uint64_t stride = 1;
    for (std::size_t k = own_axes.size(); k-- > 0; stride *= shape[k]) {
      if (const auto axis = std::ranges::find(axes_, own_axes[k]); axis != axes_.end()) {
        steps.push_back({repeat_after(static_cast<std::size_t>(axis - axes_.begin()) + 1), shape[k], stride});
        continue;
      }
      const auto inner = std::exchange(suffixes_and_offsets, {});
      for (const auto& [outer, index] : columns_along(own_axes[k], name)) {
        for (const auto& [suffix, offset] : inner)
          suffixes_and_offsets.emplace_back(fmt::format("_{}{}", outer, suffix), offset + index * stride);
      }
    }
    const std::uint64_t readable =
        readable_rows_ && shape.front() > 0 ? *readable_rows_ * (stride / shape.front()) : UINT64_MAX;
    for (const auto& [suffix, offset] : suffixes_and_offsets)
      piece_.columns.emplace_back(name + suffix, hdf5::open(group_, name), steps, offset, readable);
  }

  hdf5::Handle group_;
  Names axes_;
  Names species_names_;
  std::int64_t dimensions_;
  /// The number of committed rows of an extendible list. The rows after them may be unreadable.
  std::optional<std::uint64_t> readable_rows_;
  Piece piece_;
};

Piece observables_of(const hdf5::Handle& file, std::uint64_t frames) {
  Piece piece{frames};
  const auto add = [&](const std::string& name, const std::string& path) {
    piece.columns.emplace_back(name, hdf5::open(file, path), std::vector<TableColumn::Step>(1), 0, frames);
  };
  add("time", "particles/trajectory/box/edges/time");
  for (const std::string& name : hdf5::entries(hdf5::open(file, "observables")))
    add(name, fmt::format("observables/{}/value", name));
  return piece;
}

Piece track_of(const hdf5::Handle& file, std::uint64_t samples, std::int64_t dimensions) {
  using Steps = std::vector<TableColumn::Step>;
  const hdf5::Handle group = hdf5::open(file, "timeseries/track");
  const hdf5::Shape shape = hdf5::shape_of(hdf5::open(group, "id"));
  if (shape.size() != 1 || shape.front() == 0) throw hdf5::Error("the track has no particles");
  const std::uint64_t count = shape.front();
  Piece piece{samples * count};
  piece.columns.emplace_back("time", hdf5::open(group, "time"), Steps{{.repeat = count}}, 0, samples);
  piece.columns.emplace_back("id", hdf5::open(group, "id"), Steps{{.size = count}});
  for (int axis = 0; axis < (dimensions == 2 ? 2 : 3); ++axis) {
    piece.columns.emplace_back(std::string(1, "xyz"[axis]), hdf5::open(group, "value"), Steps{{.stride = 3}}, axis,
                               3 * piece.rows);
  }
  return piece;
}

std::optional<AnalysisTable> find_analysis_table(const hdf5::Handle& file, const std::string& name) {
  const std::vector<AnalysisTable> tables = analysis_tables(file);
  const auto table = std::ranges::find(tables, name, &AnalysisTable::name);
  return table == tables.end() ? std::nullopt : std::optional(*table);
}

bool is_missing(TableColumn& column, std::uint64_t row) {
  const TableColumn::Cell cell = column.cell(row);
  return std::holds_alternative<double>(cell) && std::isnan(std::get<double>(cell));
}

template <class Test>
void skip_rows_if(Piece& piece, const Test& is_padding) {
  std::uint64_t kept = 0;
  for (std::uint64_t row = 0; row < piece.rows; ++row) {
    if (is_padding(row)) continue;
    if (row - kept != (piece.skips.empty() ? 0 : piece.skips.back().passed)) piece.skips.push_back({kept, row - kept});
    ++kept;
  }
  piece.rows = kept;
}

/// Files are laid out before a run begins, so an axis may have more room than the run has used.
Piece without_padding(Piece piece, const Names& coordinates) {
  std::vector<TableColumn*> markers;
  for (TableColumn& column : piece.columns) {
    if (is_among(column.name(), coordinates)) markers.push_back(&column);
  }
  skip_rows_if(piece, [&](std::uint64_t row) {
    return std::ranges::any_of(markers, [&](TableColumn* marker) { return is_missing(*marker, row); });
  });
  return piece;
}

Piece analysis_of_run(const hdf5::Handle& file, const AnalysisTable& table) {
  Piece piece = GroupTable(file, table.group, table.axes).make();
  if (table.axes != Names{"contact"}) return without_padding(std::move(piece), table.axes);
  // The axis of this list only counts. Its columns are those of the event log.
  const auto kinds = std::ranges::find(piece.columns, "kind", &TableColumn::name);
  if (kinds != piece.columns.end()) kinds->set_labels(event_kind_names());
  return without_padding(std::move(piece), {"particle"});
}

Piece particle_table(const RunPart& part, const std::string& name) {
  const hdf5::Handle file = hdf5::open_file(part.path.string());
  if (name == "observables") return observables_of(file, part.rows.frames);
  if (name == "events") return GroupTable(file, name, {"event"}).make(part.rows.events, 1);
  if (name == "track")
    return track_of(file, part.rows.track, std::get<TrajectoryContents>(part.contents.details).dimensions);
  const auto table = find_analysis_table(file, name);
  if (!table) throw hdf5::Error("it has no table " + name);
  return analysis_of_run(file, *table);
}

Piece member_table(const RunPart& part, const std::string& name) {
  const hdf5::Handle file = hdf5::open_file(part.path.string());
  if (name == "events" || name == "failures") {
    const auto rows = hdf5::read_number<std::int64_t>(hdf5::open(file, fmt::format("parameters/{}_committed", name)));
    return GroupTable(file, name, {name.substr(0, name.size() - 1)}).make(rows, 1);
  }
  Names axes = hdf5::axes_of(hdf5::open(file, "status"));
  const std::size_t member_axes = axes.size();
  if (name == "statistics") {
    std::erase(axes, "replica");
    return GroupTable(file, name, axes).make();
  }
  if (name == "trajectory") axes.emplace_back("time");
  if (const auto table = find_analysis_table(file, name)) {
    Names coordinates;
    for (const std::string& axis : table->axes) coordinates.push_back(coordinate_column(file, axis));
    return without_padding(GroupTable(file, "/", table->axes).make(part.contents.committed, member_axes), coordinates);
  }
  return GroupTable(file, name == "trajectory" ? name : "/", axes).make(part.contents.committed, member_axes);
}

}  // namespace

ResultTable::ResultTable(const std::vector<RunPart>& parts, const std::string& name) {
  if (!is_particle_run(parts)) {
    pieces_.push_back(member_table(shown_part(parts), name));
  } else if (!is_among(name, {"observables", "events", "track"})) {
    pieces_.push_back(particle_table(parts.back(), name));
  } else {
    for (const RunPart& part : parts) pieces_.push_back(particle_table(part, name));
  }
  for (const Piece& piece : pieces_) {
    if (piece.columns.size() != columns().size()) throw hdf5::Error("its segments hold different columns");
    rows_ += piece.rows;
  }
  if (name == "observables") frames_ = rows_;
  if (name == "trajectory") frames_ = axes().back();
}

TableColumn::Cell ResultTable::cell(std::uint64_t row, std::size_t column) {
  for (Piece& piece : pieces_) {
    if (row < piece.rows) {
      const auto later = std::ranges::upper_bound(piece.skips, row, {}, &Piece::Skip::row);
      return piece.columns[column].cell(row + (later == piece.skips.begin() ? 0 : std::prev(later)->passed));
    }
    row -= piece.rows;
  }
  throw hdf5::Error("a table has too few rows");
}

std::vector<std::string> table_names(const std::vector<RunPart>& parts) {
  const bool has_frames = is_particle_run(parts);
  const RunPart& part = has_frames ? parts.back() : shown_part(parts);
  const hdf5::Handle file = hdf5::open_file(part.path.string());
  Names names{has_frames ? "observables" : "members"};
  const auto add_if_there = [&](const std::string& name, const std::string& path) {
    if (hdf5::exists(file, path)) names.push_back(name);
  };
  add_if_there("trajectory", "trajectory");
  if (!has_frames && hdf5::shape_of(hdf5::open(file, "status")).empty()) std::ranges::reverse(names);
  add_if_there("events", "events");
  add_if_there("track", "timeseries/track");
  add_if_there("failures", "failures");
  if (part.contents.complete) add_if_there("statistics", "statistics");
  if (has_frames && !part.contents.complete) return names;
  for (const AnalysisTable& table : analysis_tables(file)) names.push_back(table.name);
  return names;
}

}  // namespace carom
