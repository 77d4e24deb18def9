#include "run/ensemble/ensemble_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "core/workers.hpp"
#include "results/checkpoint.hpp"
#include "results/ensemble/ensemble_reader.hpp"
#include "results/ensemble/ensemble_writer.hpp"
#include "run/ensemble/member_folder.hpp"
#include "run/output_request.hpp"
#include "run/resuming.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

bool asks_for_member_files(const EnsemblePlan& plan) {
  const Value* const files = plan.is_ensemble() ? plan.tree().find("ensemble")->find("member_files") : nullptr;
  return files != nullptr && *files->as<bool>();
}

/// The shards have the same seed points. If they differ in their first `t_end`, the earliest gives the most lags.
SweepHistory history_of(std::span<const RunPart> shards) {
  SweepHistory history;
  for (const RunPart& shard : shards) {
    SweepHistory own = read_sweep_record(shard.path).history;
    if (!history.first_t_end || (own.first_t_end && own.first_t_end < history.first_t_end)) history = std::move(own);
  }
  return history;
}

/// The default of `output.fields` depends on a member's spin, so an ensemble's `config` leaves it open. Releases
/// without spin filled it in. If one of those has written the `stored` scenario, this returns the `config` with the
/// same fields.
std::string with_fields_of(const std::string& stored, const std::string& config, const std::string& name) {
  const Value earlier = parse_toml(stored, name);
  const Value* const fields = earlier.find("output") != nullptr ? earlier.find("output")->find("fields") : nullptr;
  if (fields == nullptr || to_inline_toml(*fields) != R"(["position", "velocity", "image"])") return config;
  Value wanted = parse_toml(config, name);
  Value* const output = wanted.find("output");
  if (output == nullptr || output->find("fields") != nullptr) return config;
  output->put("fields", *fields);
  return to_toml(wanted);
}

void require_shard(const RunPart& part, const Shard& shard, const std::string& name) {
  const auto* stored = std::get_if<EnsembleContents>(&part.contents.details);
  if (stored == nullptr)
    throw InputError(fmt::format("cannot resume {}: it is no ensemble; choose another name with -o", name));
  if (stored->shard != shard) {
    throw InputError(fmt::format("cannot resume {}: it holds the shard {}/{}; give --shard that", name,
                                 stored->shard.index, stored->shard.count));
  }
}

/// A shard holds the members with certain numbers, so renumbering can move members to a shard that lacks them. Returns
/// the notes on that, or throws InputError. All the shards of a sweep come to the same verdict.
std::vector<std::string> check_growth_of_shard(const EarlierRuns::Run& last, const GrownSweep& grown,
                                               const EnsemblePlan& wanted, const std::string& name) {
  const std::uint64_t shards = last.members.range.stride;
  if (shards == 1 || !(grown.has_more_points || grown.resumption.has_more_replicas)) return {};
  const MemberNumbering& before = last.members.numbering;
  const MemberNumbering after(wanted.replicas(), grown.history.seed_points);
  bool members_move = false;
  for (std::uint64_t point = 0; point < grown.stored_points && !members_move; ++point) {
    const std::uint64_t member = point * before.replicas();
    members_move = after.number_of(before.identity_of(member)).value_or(member) % shards != member % shards;
  }
  if (!members_move) return {};
  if (!grown.has_more_points && !asks_for_member_files(wanted)) {
    return {"more replicas move members to other shards, which run them again; a merged result would keep them all"};
  }
  const char* const points_key = wanted.table_file() ? "ensemble.table" : "ensemble.grid";
  throw InputError(fmt::format(
      "cannot resume {}: this growth of {} would move members to other shards; merge the shards and resume the merged "
      "result, or add only at the end of a table or of the grid's first key",
      name, grown.has_more_points ? points_key : "ensemble.replicas"));
}

/// Decides whether members go on to a larger `t_end` with their first defaults, and records that in the `history`.
/// Returns the notes on that.
std::vector<std::string> plan_extension(const EarlierRuns& runs, const EnsemblePlan& wanted, const OutputFile& output,
                                        SweepHistory& history) {
  if (!asks_for_member_files(wanted)) {
    const auto has_members = [](const EarlierRuns::Run& run) { return run.part.contents.committed > 0; };
    if (!wanted.is_ensemble() || std::ranges::none_of(runs.runs(), has_members)) return {};
    return {fmt::format("the members have kept no final states, so they are run again from the start{}",
                        wanted.model() == particle_model ? "; a sweep with ensemble.member_files keeps them" : "")};
  }
  const auto [going_on, starting_again] = runs.prospects(output);
  if (going_on > 0 && !history.first_t_end) history.first_t_end = runs.runs().back().t_end;
  std::vector<std::string> notes;
  if (history.first_t_end > 0.0 && runs.wanted_t_end())
    notes = notes_on_kept_intervals(*runs.wanted_t_end() / *history.first_t_end);
  if (starting_again == 0) return notes;
  notes.push_back(fmt::format("{} of the {} members have no final state in {}, so they are run again from the start",
                              starting_again, runs.runs().back().members.range.count, output.member_folder().string()));
  return notes;
}

}  // namespace

EnsembleJob::EnsembleJob(const Scenario::Document& document, const RunOptions& options, bool claims,
                         std::span<const RunPart> shards)
    : output(output_request(options), document.name, ".h5"),
      notes(options),
      threads(thread_count(options.execution.threads)) {
  if (options.shard.index >= options.shard.count) {
    throw InputError(
        fmt::format("there is no shard {}/{}; they are counted from 0", options.shard.index, options.shard.count));
  }
  if (claims) output.claim();
  if (output.resumes()) {
    resume(document, options, claims);
  } else {
    read(document, options, history_of(shards));
  }
  std::vector<std::filesystem::path> inputs = source->workload.inputs;
  inputs.insert(inputs.end(), {document.file.value_or(""), plan->table_file().value_or("")});
  for (const RunPart& shard : shards) {
    require_same_inputs(source->layout.input_hash, shard, "the table of members, the start file or an obstacle's file");
    work.stored.add(shard);
    widen_for_members_of(shard.path, layout);
    inputs.push_back(shard.path);
  }

  has_member_files_ = asks_for_member_files(*plan) && shards.empty();
  const double share = has_member_files_ ? static_cast<double>(new_files_) / static_cast<double>(plan->members()) : 0;
  output_bytes = EnsembleWriter::size_of(layout) + share * source->workload.member_file_bytes;
  output.check_room(finished ? 0 : output_bytes, inputs);
  // The statistics hold the values of one column for every replica.
  std::uint64_t widest = 1;
  for (const Column& column : layout.columns) widest = std::max(widest, column.group.empty() ? column.width() : 1);
  memory_bytes = source->workload.memory_bytes +
                 (layout.last_axis_is_replica ? 8.2 * static_cast<double>((widest + 1) * layout.axes.back().size) : 0);
  require_memory(memory_bytes, document.root.origin.place() + ": the run needs",
                 "use fewer frames, replicas or threads");
  if (has_member_files_) check_member_folder(output.member_folder(), options.force || work.resumes);
  source->notes.insert(source->notes.begin(), plan->notes().begin(), plan->notes().end());
  if (!finished) notes.tell(source->notes);
}

void EnsembleJob::read(const Scenario::Document& document, const RunOptions& options, const SweepHistory& history) {
  source = members_of(plan.emplace(document, history), document.folder(), options.execution);
  const auto [index, count] = options.shard;
  work = {.config = source->layout.config,
          .defaults = document.defaults,
          .history = history,
          .members = {index, count, index < plan->members() ? (plan->members() - index - 1) / count + 1 : 0},
          .stored = StoredMembers(plan->numbering()),
          .member_folder = std::filesystem::absolute(output.member_folder()).string(),
          .checkpoint_folder = std::filesystem::absolute(output.parts()).string()};
  new_files_ = work.members.count;
  if (count > 1) {
    source->layout.shard = options.shard;
    source->layout.axes = {
        {{"member", ValueKind::integer}, work.members.count, [range = work.members](std::uint64_t row) {
           return static_cast<double>(range.member(row));
         }}};
    source->layout.last_axis_is_replica = false;
  }
  layout = source->layout;
}

std::filesystem::path EnsembleJob::begin_output() const {
  std::filesystem::path segment;
  if (earlier_runs_) {
    // If no segment owns the waiting files, they are left from one that has been removed by hand.
    if (!earlier_runs_->files_are_waiting()) discard_waiting_files(output.path());
    segment = output.add_segment();
  } else {
    output.publish();
  }
  if (earlier_runs_ && work.files_wait) {
    gather_member_files(output.member_folder(), earlier_runs_->owner_of_files().members, output.path());
  } else if (has_member_files_) {
    prepare_member_folder(output.member_folder(), work.resumes);
  }
  return segment;
}

void EnsembleJob::take_over(const std::filesystem::path& segment) const {
  // The earlier run is lost as soon as one of its files is replaced, so the new one must be on the disk first.
  sync_to_disk(segment);
  take_over_member_files(output.path(), output.member_folder());
  output.replace_with(segment);
  output.remove_checkpoints();
}

void EnsembleJob::resume(Scenario::Document document, const RunOptions& options, bool claims) {
  const std::string name = output.path().string();
  std::vector<RunPart> parts = read_run_parts(output.path());
  // The run may have been killed as it tidied up.
  if (claims && parts.size() > 1 && !is_particle_run(parts) && parts.back().contents.complete) {
    take_over(parts.back().path);
    parts = read_run_parts(output.path());
  }
  const RunPart& last = parts.back();
  document.defaults = last.contents.defaults();
  const EnsemblePlan wanted(document);
  const std::string config = config_of_members(wanted, document.folder());
  const auto grow = [&](const RunPart& part) {
    return grow_sweep(document, wanted, with_fields_of(part.contents.config, config, name),
                      read_stored_sweep(part, wanted), name);
  };
  // A finished result can still be asked for while its successor is under way.
  const RunPart& shown = shown_part(parts);
  GrownSweep grown = grow(shown.contents.complete ? shown : last);
  if (shown.contents.complete && !grown.is_larger()) {
    finished = shown;
  } else if (shown.contents.complete && &shown != &last) {
    try {
      grown = grow(last);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}. That holds for its unfinished growth; to give that up, delete the folder {}",
                                   error.what(), output.parts().string()));
    }
  }
  require_shard(last, options.shard, name);

  const EarlierRuns& runs = earlier_runs_.emplace(parts, wanted);
  std::vector<std::string> remarks = check_growth_of_shard(runs.runs().back(), grown, wanted, name);
  if (grown.resumption.is_longer)
    std::ranges::copy(plan_extension(runs, wanted, output, grown.history), std::back_inserter(remarks));
  read(grown.resumption.document, options, grown.history);
  require_same_inputs(layout.input_hash ^ grown.input_hash_change, finished ? shown : last,
                      "a file of radii, bonds or an obstacle, ensemble.table or start.file");
  work.resumes = true;
  if (finished) {
    widen_for_members_of(shown.path, layout);
    return;
  }
  build_on(runs);
  // These notes are about this run and not about its result, so the summary does not keep them.
  notes.tell(remarks);
}

void EnsembleJob::build_on(const EarlierRuns& runs) {
  work.files_wait = asks_for_member_files(*plan) && runs.files_must_wait(plan->numbering());
  if (work.files_wait) work.member_folder = std::filesystem::absolute(waiting_folder(output.path())).string();
  if (!runs.has_wanted_length(runs.runs().front())) {
    shorter = StoredMembers(plan->numbering());
    shorter.add(runs.runs().front().part);
  }
  for (const EarlierRuns::Run& run : runs.runs()) {
    earlier.push_back({run.part.path, UINT64_MAX});
    if (!runs.has_wanted_length(run)) continue;
    work.stored.add(run.part);
    widen_for_members_of(run.part.path, layout);
    new_files_ = work.members.count - std::min(run.members.range.count, work.members.count);
    // Only the owner of the members' files says what their numbers stand for, so it lasts as long as they do.
    const bool is_needed = run.part.contents.complete || (work.files_wait && &run == &runs.owner_of_files());
    if (!is_needed) earlier.back().end = work.stored.end_of_last_file();
  }
}

}  // namespace carom
