#include "run/ensemble/stored_members.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "results/ensemble/ensemble_reader.hpp"
#include "results/ensemble/sweep_record.hpp"

namespace carom {
namespace {

/// Copies one row to the end of another block, in which the member may have another number.
void append_member(const MemberBlock& from, std::size_t row, const EnsembleLayout& layout, MemberBlock& to) {
  const std::uint64_t member = to.member(to.status.size());
  to.status.push_back(from.status[row]);
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const std::span values =
        std::span(from.columns[index]).subspan(row * layout.columns[index].width(), layout.columns[index].width());
    to.columns[index].insert(to.columns[index].end(), values.begin(), values.end());
  }
  if (from.status[row] != MemberStatus::done) {
    const auto failure = std::ranges::lower_bound(from.failures, from.member(row), {}, &Failure::member);
    to.failures.push_back(
        {member, failure != from.failures.end() && failure->member == from.member(row) ? failure->reason : ""});
  }
  const auto events = std::ranges::equal_range(from.event_members, static_cast<std::int64_t>(from.member(row)));
  for (auto event = events.begin() - from.event_members.begin(); event < events.end() - from.event_members.begin();
       ++event) {
    to.event_members.push_back(static_cast<std::int64_t>(member));
    to.event_times.push_back(from.event_times[event]);
    to.event_kinds.push_back(from.event_kinds[event]);
  }
}

}  // namespace

MemberNumbering numbering_of(const RunPart& part) {
  return {std::get<EnsembleContents>(part.contents.details).replicas, read_sweep_record(part.path).history.seed_points};
}

void StoredMembers::add(const RunPart& part) {
  File& file = files_.emplace_back(File{part.path.string(), numbering_of(part),
                                        std::get<EnsembleContents>(part.contents.details).shard,
                                        static_cast<std::uint64_t>(part.contents.committed)});
  if (file.numbering == numbering_) file.numbering.reset();
}

bool StoredMembers::has_done_any_failure_of(const MemberBlock& block) const {
  std::vector<std::uint64_t> rows;
  for (const Failure& failure : block.failures) {
    if (const std::optional<Place> place = find(failure.member)) rows.push_back(place->row);
  }
  if (rows.empty()) return false;
  const File& file = files_.front();
  const MemberBlock stored = read_members(file.path, {}, file.shard, rows.front(), rows.back() - rows.front() + 1);
  const auto is_done = [&](std::uint64_t row) { return stored.status[row - rows.front()] == MemberStatus::done; };
  return std::ranges::any_of(rows, is_done);
}

std::uint64_t StoredMembers::end_of_last_file() const {
  const File& file = files_.back();
  if (file.rows == 0) return 0;
  // Growth keeps the order of the members, so the file's last is the last here too.
  const std::uint64_t last = file.shard.index + file.shard.count * (file.rows - 1);
  return (file.numbering ? numbering_.number_of(file.numbering->identity_of(last)).value_or(last) : last) + 1;
}

std::optional<StoredMembers::Place> StoredMembers::find(std::uint64_t member) const {
  for (std::size_t tried = 0; tried < files_.size(); ++tried) {
    // If the files are shards in their order, the first one that is tried holds the member.
    const std::size_t index = (member + tried) % files_.size();
    const File& file = files_[index];
    const std::optional<std::uint64_t> number =
        file.numbering ? file.numbering->number_of(numbering_.identity_of(member)) : member;
    if (number && *number % file.shard.count == file.shard.index && *number / file.shard.count < file.rows)
      return Place{index, *number / file.shard.count};
  }
  return std::nullopt;
}

MemberBlock StoredMembers::assemble(const MemberRange& range, std::vector<MemberBlock> computed,
                                    const EnsembleLayout& layout) const {
  if (computed.size() == 1 && computed.front().status.size() == range.count) return std::move(computed.front());

  std::vector<std::optional<Place>> places(range.count);
  std::map<std::size_t, std::pair<std::uint64_t, std::uint64_t>> first_and_last;
  for (std::size_t at = 0; at < range.count; ++at) {
    places[at] = find(range.member(at));
    if (places[at])
      first_and_last.try_emplace(places[at]->file, places[at]->row, 0).first->second.second = places[at]->row;
  }
  std::map<std::size_t, MemberBlock> read;
  for (const auto& [index, rows] : first_and_last) {
    read[index] =
        read_members(files_[index].path, layout, files_[index].shard, rows.first, rows.second - rows.first + 1);
  }

  MemberBlock block{.first = range.first, .stride = range.stride};
  block.columns.resize(layout.columns.size());
  for (const MemberBlock& each : computed) block.notes.insert(block.notes.end(), each.notes.begin(), each.notes.end());
  auto piece = computed.begin();
  std::size_t row = 0;
  for (const std::optional<Place>& place : places) {
    if (place) {
      append_member(read[place->file], place->row - first_and_last[place->file].first, layout, block);
      continue;
    }
    if (row == piece->status.size()) {
      // A run that was stopped leaves the block short.
      if (++piece == computed.end()) break;
      row = 0;
    }
    append_member(*piece, row++, layout, block);
  }
  return block;
}

}  // namespace carom
