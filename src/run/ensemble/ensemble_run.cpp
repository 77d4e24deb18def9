#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "carom/core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "ensemble/column_shapes.hpp"
#include "ensemble/in_order.hpp"
#include "results/ensemble/ensemble_reader.hpp"
#include "run/ensemble/ensemble_recorder.hpp"
#include "run/kinds_of_run.hpp"
#include "run/resuming.hpp"

namespace carom {
namespace {

/// Computes the blocks of rank 0 on its threads, receives those of the other ranks in between, and hands them all to
/// the recorder in the order of their members.
class BlockFlow {
 public:
  BlockFlow(EnsembleJob& job, const RunOptions& options, const Stopwatch& total, EnsembleRecorder& recorder,
            WorkerRanks& worker_ranks)
      : job_(job),
        work_(job.work),
        notes_(job.notes),
        options_(options),
        total_(total),
        recorder_(recorder),
        worker_ranks_(worker_ranks),
        ranks_(static_cast<std::uint64_t>(worker_ranks.ranks())) {}

  void run() {
    const Workload& workload = job_.source->workload;
    recorder_.add_progress(0);
    compute_in_order((work_.blocks() + ranks_ - 1) / ranks_, workload.concurrency, workload.in_flight,
                     [&](std::uint64_t turn) { return or_give_up([&] { return compute(turn * ranks_); }); },
                     [&] { return should_stop(); });
  }

 private:
  template <class Work>
  auto or_give_up(const Work& work) -> decltype(work()) {
    try {
      return work();
    } catch (...) {
      recorder_.give_up();
      throw;
    }
  }

  bool should_stop() {
    // The time limit counts only once something new has been computed. Otherwise a resumed run that needs all its time
    // to copy the stored members would never get further.
    const bool is_late = has_computed_ && total_.seconds() >= options_.max_seconds;
    if (!has_gap_ && !is_late && !(options_.should_stop && options_.should_stop())) return false;
    worker_ranks_.dismiss();
    return true;
  }

  Delivery compute(std::uint64_t index) {
    double reported = 0;
    const auto on_progress = [&](double members) {
      has_computed_ = true;
      reported += members;
      recorder_.add_progress(members);
    };
    const auto on_note = [&](const std::string& note) {
      // The recorder reports the progress under the same lock, so the front end is never called by two threads at once.
      const hdf5::Lock lock;
      notes_.tell({&note, 1});
    };
    auto pieces = work_.compute(index, *job_.source, on_progress, [&] { return should_stop(); }, on_note);
    if (!pieces) return [&] { has_gap_ = true; };
    auto block = std::make_shared<const MemberBlock>(assemble(index, std::move(*pieces)));
    return [&, index, block, reported, hash = hash_of(*block, job_.layout)] {
      or_give_up([&] {
        deliver(index, *block, hash, reported);
        for (std::uint64_t rank = 1; rank < ranks_ && index + rank < work_.blocks() && !has_gap_; ++rank)
          take_from(rank, index + rank);
      });
    };
  }

  MemberBlock assemble(std::uint64_t index, std::vector<MemberBlock> pieces) {
    if (!pieces.empty()) has_computed_ = true;
    for (MemberBlock& piece : pieces) pad_block(job_.source->layout, job_.layout, piece);
    MemberBlock block = work_.stored.assemble(work_.block(index), std::move(pieces), job_.layout);
    job_.source->complete_stored(block);
    return block;
  }

  void deliver(std::uint64_t index, const MemberBlock& block, std::uint64_t hash, double reported) {
    if (has_gap_) return;
    recorder_.write(block, hash);
    has_gap_ = block.status.size() < work_.block(index).count;
    recorder_.add_progress(static_cast<double>(block.status.size()) - reported);
  }

  void take_from(std::uint64_t rank, std::uint64_t index) {
    auto pieces = worker_ranks_.receive(static_cast<int>(rank), [&] {
      if (!work_.stored.holds(work_.block(index).first)) has_computed_ = true;
      recorder_.add_progress(0);
      should_stop();
    });
    has_gap_ = !pieces;
    if (!pieces) return;
    const MemberBlock block = assemble(index, std::move(*pieces));
    deliver(index, block, hash_of(block, job_.layout), 0);
  }

  const EnsembleJob& job_;
  const MemberWork& work_;
  NoteTeller& notes_;
  const RunOptions& options_;
  const Stopwatch& total_;
  EnsembleRecorder& recorder_;
  WorkerRanks& worker_ranks_;
  std::uint64_t ranks_;
  std::atomic<bool> has_computed_ = false;
  /// Whether a block has stopped unfinished, so that no later one can be written.
  std::atomic<bool> has_gap_ = false;
};

Report ensemble_report(EnsembleJob& job, const Json& summary, const Json& events, const std::string& table,
                       double setup_seconds, double run_seconds) {
  job.notes.tell(notes_in(summary));
  const std::uint64_t members = job.work.members.count;
  const double rate = run_seconds > 0 ? static_cast<double>(members) / run_seconds : 0;
  Json json{{"model", job.plan->model()}, {"output", job.output.path().string()}, {"complete", true}};
  json.update(summary);
  json.update({{"threads", job.threads},
               {"setup_seconds", setup_seconds},
               {"run_seconds", run_seconds},
               {"members_per_second", rate}});
  if (members == 1) json["events"] = events;
  const std::string speed =
      members > 1 && rate > 0 ? speed_line(rate, "members", job.threads, setup_seconds, run_seconds) : "";
  return {to_text(json),
          table + report_line("model", job.plan->model()) + ensemble_summary_text(summary) + speed +
              report_line("output", job.output.path().string()),
          summary.at("failed").get<std::int64_t>()};
}

Report report_finished(EnsembleJob& job, const Stopwatch& total) {
  const RunPart& part = *job.finished;
  EnsembleSummary only(*job.source);
  if (job.work.members.count == 1) only.add(read_members(part.path, job.layout, job.layout.shard, 0, 1), 0);
  // A run that was killed as it tidied up has left checkpoints. If there is a later segment, they are that one's.
  if (!job.has_segments()) job.output.remove_checkpoints();
  return ensemble_report(job, stored_summary(part.contents, part.path), only.events(), "", total.seconds(), 0);
}

Report run_job(EnsembleJob& job, const RunOptions& options, const Stopwatch& total, WorkerRanks& worker_ranks) {
  try {
    EnsembleRecorder recorder(job, options);
    worker_ranks.assign(job.work);
    BlockFlow(job, options, total, recorder, worker_ranks).run();
    worker_ranks.end();
    if (const std::uint64_t members = job.work.members.count; recorder.written() < members) {
      recorder.commit();
      return stopped_report(
          {{"model", job.plan->model()}, {"members", members}, {"members_committed", recorder.written()}},
          job.output.path(), fmt::format("after {} of {}", recorder.written(), counted(members, "member")));
    }
    job.notes.tell(recorder.finish());
    const double run_seconds = recorder.seconds();
    return ensemble_report(job, recorder.summary().json(), recorder.summary().events(),
                           options.shard.count == 1 ? recorder.table().text() : "", total.seconds() - run_seconds,
                           run_seconds);
  } catch (const hdf5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", job.output.path().string(), error.what()));
  }
}

}  // namespace

Report run_members(const Scenario::Document& document, const RunOptions& options, WorkerRanks& worker_ranks) {
  const Stopwatch total;
  EnsembleJob job(document, options, true);
  if (job.finished) return report_finished(job, total);
  job.work.block_size = choose_block_size(*job.source, job.work.members, job.threads * worker_ranks.ranks());
  return run_job(job, options, total, worker_ranks);
}

Report merge_members(const Scenario::Document& document, std::span<const RunPart> shards, const RunOptions& options) {
  const Stopwatch total;
  EnsembleJob job(document, options, true, shards);
  // Every block opens every shard, so blocks are made as large as memory comfortably allows.
  double values = 1;
  for (const Column& column : job.layout.columns) values += static_cast<double>(column.width());
  job.work.block_size =
      static_cast<std::uint64_t>(std::max(2e6 / values / (job.layout.event_kinds.empty() ? 1 : 16), 1.0));
  job.source->workload.concurrency = 1;
  job.source->workload.in_flight = 1;
  WorkerRanks nobody;
  return run_job(job, options, total, nobody);
}

Report check_members(const Scenario::Document& document, const RunOptions& options) {
  const EnsembleJob job(document, options, false);
  const Json json{{"model", job.plan->model()},
                  {"members", job.work.members.count},
                  {"axes", axes_json(job.layout)},
                  {"memory_bytes", static_cast<std::int64_t>(job.memory_bytes)},
                  {"output_bytes", static_cast<std::int64_t>(job.output_bytes)},
                  {"notes", job.source->notes},
                  {"config", job.layout.config}};
  return {to_text(json),
          report_line("scenario", document.root.origin.place() + " is valid") +
              report_line("model", job.plan->model()) + report_line("members", members_text(json)) +
              report_line("memory", "about " + format_bytes(job.memory_bytes)) +
              report_line("output", "about " + format_bytes(job.output_bytes) +
                                        (job.layout.event_kinds.empty() ? "" : ", and 28 bytes an event"))};
}

}  // namespace carom
