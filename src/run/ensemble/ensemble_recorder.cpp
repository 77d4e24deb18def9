#include "run/ensemble/ensemble_recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "core/write_error.hpp"
#include "results/checkpoint.hpp"
#include "run/ensemble/member_folder.hpp"
#include "scenario/ensemble/member_table.hpp"

namespace carom {

EnsembleRecorder::EnsembleRecorder(const EnsembleJob& job, const RunOptions& options)
    : job_(job), options_(options), summary_(*job.source), table_(*job.source), earlier_(job.earlier) {
  progress_.members = static_cast<std::int64_t>(job.work.members.count);
  const hdf5::Lock lock;
  try {
    const SweepRecord record{job.plan->history(), hashes_of_rows(job.plan->table_columns())};
    std::size_t summary_bytes = to_text(job.source->notes).size();
    // The summary of a single member lists its values, and a typed model may have thousands.
    if (job.layout.members() == 1 && job.layout.columns.size() > 40) {
      for (const Column& column : job.layout.columns) summary_bytes += column.name.size() + 40;
    }
    writer_.emplace(job.output.temporary_path(), job.layout, record, summary_bytes).commit();
    segment_ = job.begin_output();
  } catch (...) {
    writer_.reset();  // The file must be closed while the lock is held.
    throw;
  }
  running_ = {};
}

EnsembleRecorder::~EnsembleRecorder() {
  const hdf5::Lock lock;
  writer_.reset();
}

void EnsembleRecorder::add_progress(double members) {
  if (given_up_) throw WriteError("the ensemble has stopped");
  members_done_ += members;
  // A long member must not keep the earlier ones from being committed.
  const double now = seconds();
  if (double due = next_news_; now >= due && next_news_.compare_exchange_strong(due, now + 0.05)) {
    const hdf5::Lock lock;
    commit_if_due();
    report(std::min(members_done_.load(), static_cast<double>(progress_.members) - 0.5));
  }
}

void EnsembleRecorder::write(const MemberBlock& block, std::uint64_t hash) {
  if (given_up_) return;
  summary_.add(block, hash);
  if (block.stride == 1) table_.add(block);
  const hdf5::Lock lock;
  has_lost_members_ = has_lost_members_ || job_.shorter.has_done_any_failure_of(block);
  writer_->write(block);
  written_ += block.status.size();
  commit_if_due();
}

void EnsembleRecorder::commit_if_due() {
  if (writer_->commit_is_due()) commit();
}

void EnsembleRecorder::commit() {
  const hdf5::Lock lock;
  writer_->commit();
  const MemberRange& members = job_.work.members;
  job_.source->forget({members.member(committed_), members.stride, written_ - committed_}, job_.work.checkpoint_folder);
  committed_ = written_;
  retire_files(members.member(committed_));
}

void EnsembleRecorder::retire_files(std::uint64_t end) {
  const auto is_passed = [&](const EnsembleJob::Earlier& file) { return file.end <= end; };
  if (segment_.empty() || std::ranges::none_of(earlier_, is_passed)) return;
  if (std::ranges::all_of(earlier_, is_passed)) {
    job_.output.replace_with(std::exchange(segment_, {}));
    return;
  }
  for (const EnsembleJob::Earlier& file : earlier_) {
    std::error_code ignored;
    if (!is_passed(file) || file.path == job_.output.path() || !std::filesystem::exists(file.path, ignored)) continue;
    sync_to_disk(segment_);
    std::filesystem::remove(file.path, ignored);
  }
}

std::vector<std::string> EnsembleRecorder::finish() {
  const hdf5::Lock lock;
  std::vector<std::string> notes;
  // This comes before the segment is marked complete, since a resume lets a complete segment take over at once.
  if (has_lost_members_) {
    notes.push_back(
        fmt::format("members that had reached the earlier t_end have now failed, so that result is kept as {}",
                    keep_result(job_.output.path()).string()));
  }
  if (job_.work.files_wait) {
    writer_->commit();
    number_member_files({job_.plan->numbering(), job_.work.members}, job_.output.path());
  }
  writer_->finish(to_text(summary_.json()));
  if (!segment_.empty()) job_.take_over(segment_);
  job_.output.remove_checkpoints();
  report(static_cast<double>(progress_.members));
  return notes;
}

void EnsembleRecorder::report(double members_done) {
  progress_.members_done = members_done;
  progress_.seconds = seconds();
  if (options_.on_progress && progress_.members > 0) options_.on_progress(progress_);
}

}  // namespace carom
