#include "results/ensemble/ensemble_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <utility>

#include "carom/core/error.hpp"
#include "results/ensemble/stored_column.hpp"

namespace carom {
namespace {

/// Finds the committed records of a `list` that belong to the block's members, by bisection, since the list is sorted
/// by member. Returns the first record and their number.
std::pair<hsize_t, hsize_t> records_of(const hdf5::Handle& file, const std::string& list, const MemberBlock& block) {
  const auto committed = hdf5::read_number<std::int64_t>(hdf5::open(file, "parameters/" + list + "_committed"));
  const hdf5::Handle members = hdf5::open(file, list + "/member");
  const auto first_from = [&](std::uint64_t member) {
    std::int64_t before = 0;
    for (std::int64_t stride = std::int64_t{1} << 50U; stride > 0; stride /= 2) {
      if (before + stride <= committed &&
          std::cmp_less(hdf5::read_number<std::int64_t>(members, before + stride - 1), member))
        before += stride;
    }
    return static_cast<hsize_t>(before);
  };
  const hsize_t first = first_from(block.first);
  return {first, std::max(first_from(block.member(block.status.size())), first) - first};
}

template <class Number>
std::vector<Number> read_field(const hdf5::Handle& file, const std::string& path, std::pair<hsize_t, hsize_t> records) {
  std::vector<Number> values(records.second);
  hdf5::read_flat(hdf5::open(file, path), hdf5::type_of(values.data()), values.data(), records.first, records.second);
  return values;
}

void read_rows(const hdf5::Handle& file, const EnsembleLayout& layout, std::uint64_t first_row, std::size_t count,
               MemberBlock& block) {
  for (const std::int32_t status : read_field<std::int32_t>(file, "status", {first_row, count})) {
    if (status < 0) throw hdf5::Error("a member that is counted as committed has not run");
    block.status.push_back(static_cast<MemberStatus>(status));
  }
  for (const Column& column : layout.columns)
    block.columns.push_back(read_stored_column(file, column, first_row, count));

  const auto failures = records_of(file, "failures", block);
  for (hsize_t record = failures.first;
       const std::int64_t member : read_field<std::int64_t>(file, "failures/member", failures)) {
    std::string reason(reason_bytes, '\0');
    hdf5::read_flat(hdf5::open(file, "failures/reason"), hdf5::fixed_string_type(reason_bytes).id(), reason.data(),
                    record++, 1);
    block.failures.push_back({static_cast<std::uint64_t>(member), reason.substr(0, reason.find('\0'))});
  }
  if (layout.event_kinds.empty()) return;
  const auto events = records_of(file, "events", block);
  block.event_members = read_field<std::int64_t>(file, "events/member", events);
  block.event_times = read_field<double>(file, "events/time", events);
  block.event_kinds = read_field<std::int32_t>(file, "events/kind", events);
  const auto is_kind = [&](std::int32_t kind) { return kind >= 0 && kind < std::ssize(layout.event_kinds); };
  if (!std::ranges::all_of(block.event_kinds, is_kind)) throw hdf5::Error("an event is of no known kind");
}

}  // namespace

MemberBlock read_members(const std::filesystem::path& path, const EnsembleLayout& layout, const Shard& shard,
                         std::uint64_t first_row, std::size_t count) {
  MemberBlock block{.first = shard.index + first_row * shard.count, .stride = shard.count};
  try {
    const hdf5::Lock lock;
    read_rows(hdf5::open_file(path.string()), layout, first_row, count, block);
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged: {}", path.string(), error.what()));
  }
  return block;
}

void widen_for_members_of(const std::filesystem::path& path, EnsembleLayout& layout) {
  // Columns share the axes that have the same name, so a column that the file lacks is widened with the others.
  std::map<std::string, std::uint64_t> longest;
  try {
    const hdf5::Lock lock;
    const hdf5::Handle file = hdf5::open_file(path.string());
    for (const Column& column : layout.columns) {
      if (column.inner.empty()) continue;
      const hdf5::Shape shape = stored_inner_shape(file, column).value_or(hdf5::Shape());
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        std::uint64_t& size = longest[column.inner[axis].name];
        size = std::max<std::uint64_t>(size, shape[axis]);
      }
    }
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged: {}", path.string(), error.what()));
  }
  for (Column& column : layout.columns) {
    for (Axis& axis : column.inner) {
      if (!axis.coordinate) axis.size = std::max(axis.size, longest[axis.name]);
    }
  }
}

}  // namespace carom
