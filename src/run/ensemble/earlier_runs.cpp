#include "run/ensemble/earlier_runs.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "results/ensemble/ensemble_reader.hpp"
#include "results/ensemble/sweep_record.hpp"
#include "run/ensemble/stored_members.hpp"
#include "scenario/ensemble/member_table.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

/// A file without hashes of its rows still has the values of those rows that it has committed.
std::vector<std::optional<std::uint64_t>> hashes_of_committed_rows(const RunPart& part, std::uint64_t replicas,
                                                                   std::span<const SweptKey> columns) {
  EnsembleLayout layout;
  for (const SweptKey& column : columns) layout.columns.push_back({column.quantity()});
  // A row's first replica may be all that is committed of it.
  const auto committed = static_cast<std::uint64_t>(part.contents.committed);
  const std::uint64_t members_at_once = std::max<std::uint64_t>(65536 / replicas, 1) * replicas;
  std::vector<std::optional<std::uint64_t>> hashes;
  std::vector<double> numbers(columns.size());
  for (std::uint64_t first = 0; first < committed; first += members_at_once) {
    const MemberBlock block =
        read_members(part.path, layout, {}, first, std::min(members_at_once - replicas + 1, committed - first));
    for (std::size_t row = 0; row < block.status.size(); row += replicas) {
      for (std::size_t column = 0; column < columns.size(); ++column) numbers[column] = block.columns[column][row];
      hashes.emplace_back(hash_of_row(columns, numbers));
    }
  }
  // One row more than the table has is enough to show that it has lost some.
  hashes.resize(std::min(static_cast<std::uint64_t>(part.contents.planned) / replicas, columns.front().size() + 1));
  return hashes;
}

std::optional<double> common_t_end(const Value& tree, const EnsemblePlan& plan) {
  const bool varies = std::ranges::count(plan.swept(), "t_end", &SweptKey::path) > 0;
  return varies || tree.find("t_end") == nullptr ? std::nullopt : tree.find("t_end")->number();
}

/// Growth keeps the order of the members. So if the last keeps its number, all do.
bool keeps_numbers(const NumberedMembers& members, const MemberNumbering& later) {
  if (members.range.count == 0) return true;
  const std::uint64_t last = members.range.member(members.range.count - 1);
  return later.number_of(members.numbering.identity_of(last)) == last;
}

}  // namespace

StoredSweep read_stored_sweep(const RunPart& part, const EnsemblePlan& wanted) {
  SweepRecord record = read_sweep_record(part.path);
  StoredSweep stored{
      part.contents.config, std::move(record.history), {record.row_hashes.begin(), record.row_hashes.end()}};
  const auto* const ensemble = std::get_if<EnsembleContents>(&part.contents.details);
  if (stored.row_hashes.empty() && wanted.table_file() && ensemble != nullptr && ensemble->shard.count == 1) {
    const Value tree = parse_toml(stored.config, part.path.string());
    if (tree.find("ensemble") != nullptr && tree.find("ensemble")->find("table") != nullptr)
      stored.row_hashes = hashes_of_committed_rows(part, ensemble->replicas, wanted.table_columns());
  }
  return stored;
}

EarlierRuns::EarlierRuns(const std::vector<RunPart>& parts, const EnsemblePlan& wanted)
    : wanted_t_end_(common_t_end(wanted.tree(), wanted)) {
  for (const RunPart& part : parts) {
    const Shard& shard = std::get<EnsembleContents>(part.contents.details).shard;
    runs_.push_back(
        {part,
         {numbering_of(part), {shard.index, shard.count, static_cast<std::uint64_t>(part.contents.planned)}},
         common_t_end(parse_toml(part.contents.config, part.path.string()), wanted)});
  }
  while (files_are_waiting() && runs_[owner_ + 1].t_end == runs_[owner_].t_end &&
         keeps_numbers(runs_[owner_].members, runs_[owner_ + 1].members.numbering)) {
    ++owner_;
  }
}

bool EarlierRuns::files_must_wait(const MemberNumbering& numbering) const {
  return files_are_waiting() || !has_wanted_length(runs_.back()) || !keeps_numbers(runs_.back().members, numbering);
}

EarlierRuns::Prospects EarlierRuns::prospects(const OutputFile& output) const {
  const auto& [numbering, range] = runs_.back().members;
  StoredMembers ended(numbering);
  for (const Run& run : runs_) ended.add(run.part);
  const auto is_there = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
  };
  Prospects prospects;
  for (std::uint64_t index = 0; index < range.count; ++index) {
    const MemberIdentity identity = numbering.identity_of(range.member(index));
    std::filesystem::path file = waiting_folder(output.path()) / waiting_file_name(identity);
    if (const auto number = owner_of_files().members.numbering.number_of(identity);
        number && !(files_are_waiting() && is_there(file))) {
      file = output.member_folder() / member_file_name(*number);
    }
    const bool has_ended = ended.holds(range.member(index));
    const bool is_under_way = !has_ended && is_there(file) && is_there(output.parts() / checkpoint_name(identity));
    if (is_under_way || final_state_of(file)) {
      ++prospects.going_on;
    } else if (has_ended) {
      ++prospects.starting_again;
    }
  }
  return prospects;
}

}  // namespace carom
