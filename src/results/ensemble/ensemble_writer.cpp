#include "results/ensemble/ensemble_writer.hpp"

#include <algorithm>
#include <map>

#include "carom/core/version.hpp"

namespace carom {
namespace {

/// The chunk index of the events does not split until it holds so many chunks; see hdf5::create_file().
constexpr hsize_t most_event_chunks = 1024;

}  // namespace

EnsembleWriter::EnsembleWriter(const std::filesystem::path& path, const EnsembleLayout& layout,
                               const SweepRecord& record, std::size_t note_bytes)
    : layout_(layout),
      file_(path, most_event_chunks, "members", layout.members(), layout.config, layout.defaults, note_bytes),
      failures_(file_.root(), "failures", "failure", 64) {
  const hdf5::Handle& root = file_.root();
  hdf5::set_attribute(root, "model", layout.model, hdf5::Text::variable_length);
  hdf5::set_attribute(root, "creator", "carom", hdf5::Text::variable_length);
  hdf5::set_attribute(root, "version", std::string(version()), hdf5::Text::variable_length);
  file_.set_constant("replicas", layout.replicas);
  file_.set_constant("input_hash", layout.input_hash);
  file_.set_count("failures_committed", 0);
  if (layout.shard.count > 1) {
    file_.set_constant("shard", layout.shard.index);
    file_.set_constant("shards", layout.shard.count);
  }
  write_sweep_record(root, record);

  std::map<std::string, NamedArrays> groups;
  const Quantity status{"status", ValueKind::label, {member_status_names.begin(), member_status_names.end()}};
  status_ = groups.emplace("", hdf5::open(root, "/")).first->second.add(status, layout.axes, -1);
  for (const Column& column : layout.columns) {
    if (!groups.contains(column.group)) groups.emplace(column.group, hdf5::create_group(root, column.group));
    std::vector<Axis> axes = layout.axes;
    axes.insert(axes.end(), column.inner.begin(), column.inner.end());
    columns_.push_back(groups.at(column.group).add(column, axes));
  }

  failures_.add_field("member", H5T_NATIVE_INT64);
  failures_.add_field("reason", hdf5::fixed_string_type(reason_bytes).id());
  if (!layout.event_kinds.empty()) {
    events_.emplace(root, "events", "event", std::clamp<hsize_t>(16 * layout.members(), 1024, hsize_t{1} << 20U));
    events_->add_field("member", H5T_NATIVE_INT64);
    events_->add_field("time", H5T_NATIVE_DOUBLE);
    set_labels(events_->add_field("kind", H5T_NATIVE_INT32), layout.event_kinds);
    file_.set_count("events_committed", 0);
  }
  if (layout.last_axis_is_replica) statistics_.emplace(root, layout);
}

double EnsembleWriter::size_of(const EnsembleLayout& layout) {
  const auto members = static_cast<double>(layout.members());
  double bytes = 2e5 + 4 * members;
  for (const Axis& axis : layout.axes) bytes += 16 * static_cast<double>(axis.size);
  for (const Column& column : layout.columns) {
    bytes += (column.kind == ValueKind::label ? 4 : 8) * members * static_cast<double>(column.width());
    if (layout.last_axis_is_replica && ReplicaStatistics::covers(column)) {
      bytes += ReplicaStatistics::bytes_each * static_cast<double>(column.width()) * members /
               static_cast<double>(layout.axes.back().size);
    }
  }
  return bytes;
}

void EnsembleWriter::write(const MemberBlock& block) {
  const auto row = static_cast<std::uint64_t>(members_);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    columns_[index].write(row * layout_.columns[index].width(), block.columns[index]);
  }
  if (events_) {
    events_->append(block.event_times.size(),
                    {block.event_members.data(), block.event_times.data(), block.event_kinds.data()});
  }
  write_failures(block);
  // The status is written last, so that no member is marked as done before its results are in the file.
  std::vector<double> status(block.status.size());
  std::ranges::transform(block.status, status.begin(), [](MemberStatus one) { return static_cast<int>(one); });
  status_->write(row, status);
  members_ += std::ssize(status);
}

void EnsembleWriter::write_failures(const MemberBlock& block) {
  std::vector<std::int64_t> members;
  std::string reasons;
  for (const Failure& failure : block.failures) {
    if (failures_.size() + members.size() == most_reasons) break;
    members.push_back(static_cast<std::int64_t>(failure.member));
    reasons += failure.reason;
    reasons.resize(members.size() * reason_bytes);
  }
  failures_.append(members.size(), {members.data(), reasons.data()});
}

void EnsembleWriter::commit() {
  std::map<std::string, std::int64_t> others{{"failures_committed", static_cast<std::int64_t>(failures_.size())}};
  if (events_) others["events_committed"] = static_cast<std::int64_t>(events_->size());
  file_.commit(members_, others);
}

void EnsembleWriter::finish(const std::string& summary) {
  commit();
  if (statistics_) statistics_->compute(*status_, columns_);
  file_.finish(summary);
}

}  // namespace carom
