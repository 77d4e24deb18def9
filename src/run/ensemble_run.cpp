#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <system_error>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "core/workers.hpp"
#include "ensemble/in_order.hpp"
#include "io/ensemble_writer.hpp"
#include "run/ensemble_summary.hpp"
#include "run/kinds_of_run.hpp"
#include "run/member_folder.hpp"
#include "run/output_file.hpp"
#include "run/point_table.hpp"
#include "scenario/model_keys.hpp"

namespace carom {
namespace {

/// A scenario that has been read, with room for it in memory and on the disk.
struct EnsembleJob {
  EnsembleJob(const Scenario::Document& document, const RunOptions& options)
      : plan(document),
        threads(thread_count(options.execution.threads)),
        source(plan.model() == particle_model
                   ? particle_members(plan, document.folder(), {options.execution.engine, threads})
                   : hybrid_members(plan, threads)),
        output_bytes(EnsembleWriter::size_of(source->layout) + source->workload.member_file_bytes),
        output(options, document.name, ".h5", output_bytes, inputs(document)) {
    const EnsembleLayout& layout = source->layout;
    // The statistics hold one value of every replica.
    memory_bytes = source->workload.memory_bytes +
                   (layout.last_axis_is_replica ? 8.2 * static_cast<double>(layout.axes.back().size) : 0);
    require_memory(memory_bytes, document.root.origin.place() + ": the run needs",
                   "use fewer frames, replicas or threads");
    if (has_member_files()) check_member_folder(output.member_folder(), options.force);
    for (const auto* notes : {&plan.notes(), &std::as_const(source->notes)}) {
      if (options.on_note) std::ranges::for_each(*notes, options.on_note);
    }
  }

  [[nodiscard]] std::vector<std::filesystem::path> inputs(const Scenario::Document& document) const {
    std::vector<std::filesystem::path> paths = source->workload.inputs;
    paths.insert(paths.end(), {document.file.value_or(""), plan.table_file().value_or("")});
    return paths;
  }

  [[nodiscard]] bool has_member_files() const { return source->workload.member_file_bytes > 0; }

  EnsemblePlan plan;
  int threads;
  std::unique_ptr<MemberSource> source;
  double output_bytes;
  double memory_bytes = 0;
  OutputFile output;
};

/// Takes the blocks, and news of those under way, from any thread.
class Recorder {
 public:
  Recorder(const EnsembleJob& job, const RunOptions& options)
      : options_(options), summary_(*job.source), table_(*job.source) {
    progress_.members = static_cast<std::int64_t>(job.plan.members());
    const hdf5::Lock lock;
    writer_.emplace(job.output.temporary_path(), job.source->layout).commit();
    running_ = {};
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() {
    const hdf5::Lock lock;
    writer_.reset();
  }

  [[nodiscard]] const EnsembleSummary& summary() const { return summary_; }
  [[nodiscard]] const PointTable& table() const { return table_; }
  [[nodiscard]] double seconds() const { return running_.seconds(); }

  /// Members that are under way stop at their next news.
  void give_up() { given_up_ = true; }

  void add_progress(double members) {
    if (given_up_) throw RunError("the ensemble has stopped");
    members_done_ += members;
    // A long member must not keep the earlier ones from being committed.
    const double now = seconds();
    if (double due = next_news_; now >= due && next_news_.compare_exchange_strong(due, now + 0.05)) {
      const hdf5::Lock lock;
      writer_->commit_if_due();
      report(std::min(members_done_.load(), static_cast<double>(progress_.members) - 0.5));
    }
  }

  void write(const MemberBlock& block, std::uint64_t hash) {
    if (given_up_) return;
    summary_.add(block, hash);
    table_.add(block);
    const hdf5::Lock lock;
    writer_->write(block);
    writer_->commit_if_due();
  }

  void finish() {
    const hdf5::Lock lock;
    writer_->finish(to_text(summary_.json()));
    report(static_cast<double>(progress_.members));
  }

 private:
  void report(double members_done) {
    progress_.members_done = members_done;
    progress_.seconds = seconds();
    if (options_.on_progress) options_.on_progress(progress_);
  }

  const RunOptions& options_;
  EnsembleSummary summary_;
  PointTable table_;
  std::optional<EnsembleWriter> writer_;
  Stopwatch running_;
  Progress progress_;
  std::atomic<double> members_done_ = 0;
  std::atomic<double> next_news_ = 0;
  std::atomic<bool> given_up_ = false;
};

void run_blocks(const EnsembleJob& job, Recorder& recorder) {
  const MemberSource& source = *job.source;
  const std::uint64_t size = source.workload.block_size;
  const auto or_give_up = [&](const auto& work) {
    try {
      return work();
    } catch (...) {
      recorder.give_up();
      throw;
    }
  };
  const auto compute = [&](std::uint64_t index) -> Delivery {
    const std::size_t count = std::min(size, job.plan.members() - index * size);
    double reported = 0;
    const auto on_progress = [&](double members) {
      reported += members;
      recorder.add_progress(members);
    };
    auto block =
        std::make_shared<const MemberBlock>(source.run({index * size, count, job.output.member_folder(), on_progress}));
    return [&, block, hash = hash_of(*block, source.layout), unreported = static_cast<double>(count) - reported] {
      or_give_up([&] { recorder.write(*block, hash); });
      recorder.add_progress(unreported);
    };
  };
  recorder.add_progress(0);
  compute_in_order((job.plan.members() + size - 1) / size, source.workload.concurrency, source.workload.in_flight,
                   [&](std::uint64_t index) { return or_give_up([&] { return compute(index); }); });
}

}  // namespace

Report run_members(const Scenario::Document& document, const RunOptions& options) {
  const Stopwatch total;
  EnsembleJob job(document, options);
  try {
    Recorder recorder(job, options);
    job.output.publish();
    if (job.has_member_files()) prepare_member_folder(job.output.member_folder());
    run_blocks(job, recorder);
    recorder.finish();
    const double run_seconds = recorder.seconds();
    const double setup_seconds = total.seconds() - run_seconds;
    const double rate = static_cast<double>(job.plan.members()) / run_seconds;

    const Json summary = recorder.summary().json();
    Json json{{"model", job.plan.model()}, {"output", job.output.path().string()}};
    json.update(summary);
    json.update({{"threads", job.threads},
                 {"setup_seconds", setup_seconds},
                 {"run_seconds", run_seconds},
                 {"members_per_second", rate}});
    if (job.plan.members() == 1) json["events"] = recorder.summary().events();
    const std::string speed =
        job.plan.members() == 1 ? "" : speed_line(rate, "members", job.threads, setup_seconds, run_seconds);
    return {to_text(json),
            recorder.table().text() + report_line("model", job.plan.model()) + ensemble_summary_text(summary) + speed +
                report_line("output", job.output.path().string()),
            recorder.summary().failed()};
  } catch (const hdf5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", job.output.path().string(), error.what()));
  }
}

Report check_members(const Scenario::Document& document, const RunOptions& options) {
  const EnsembleJob job(document, options);
  const Json json{{"model", job.plan.model()},
                  {"members", job.plan.members()},
                  {"axes", axes_json(job.source->layout)},
                  {"memory_bytes", static_cast<std::int64_t>(job.memory_bytes)},
                  {"output_bytes", static_cast<std::int64_t>(job.output_bytes)},
                  {"config", job.source->layout.config}};
  return {to_text(json),
          report_line("scenario", document.root.origin.place() + " is valid") + report_line("model", job.plan.model()) +
              report_line("members", members_text(json)) +
              report_line("memory", "about " + format_bytes(job.memory_bytes)) +
              report_line("output", "about " + format_bytes(job.output_bytes) +
                                        (job.source->layout.event_kinds.empty() ? "" : ", and 28 bytes an event"))};
}

}  // namespace carom
