#include "run/particles/particle_recorder.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "carom/core/error.hpp"
#include "results/particles/segment_merge.hpp"

namespace carom {
namespace {

/// How many of the `times` the run has reached. It searches by bisection, since there may be very many.
std::uint64_t count_reached(const FramePlan& times, const StagedRun& run) {
  std::uint64_t count = 0;
  for (std::uint64_t stride = std::uint64_t{1} << 52U; stride > 0; stride /= 2) {
    if (run.has_reached(times.time_of(count + stride - 1))) count += stride;
  }
  return count;
}

double track_time(const Stage& stage, std::uint64_t sample) {
  return stage.tracked_species.empty() ? never : stage.track_times.time_of(sample);
}

}  // namespace

ParticleRecorder::ParticleRecorder(const OutputFile& output, const ParticleEngine& engine, H5mdLayout layout,
                                   std::vector<AnalysisResult> analyses, const RecordMark& mark)
    : output_(output), engine_(engine), layout_(std::move(layout)), analyses_(std::move(analyses)), mark_(mark) {
  const hdf5::Lock lock;
  try {
    if (mark.rows.frames > 0) {
      begin_segment();
      return;
    }
    writer_.emplace(output.temporary_path(), engine, layout_, analyses_);
    layout_.slots = writer_->slots();
    layout_.tracked_ids = writer_->tracked_ids();
    segment_ = output.path();
    write_frame(0);
    writer_->commit();
    output.publish();
  } catch (...) {
    writer_.reset();  // The file must be closed while the lock is held.
    throw;
  }
}

ParticleRecorder::~ParticleRecorder() {
  if (lagging_frame_.valid()) lagging_frame_.wait();
  const hdf5::Lock lock;
  writer_.reset();
}

void ParticleRecorder::begin_stage(StagedRun& run) {
  const Stage& stage = run.stage();
  next_frame_ = run.is_resumed() ? count_reached(stage.frames, run) : 0;
  next_track_sample_ = run.is_resumed() ? count_reached(stage.track_times, run) : 0;
}

Fluxes ParticleRecorder::wanted_fluxes(const StagedRun& /*run*/) const {
  return layout_.has_frame_averages ? Fluxes::momentum : Fluxes::none;
}

void ParticleRecorder::on_events(std::span<const Event> events, const StagedRun& /*run*/) {
  write({.events = std::ssize(events)}, [&] { writer_->write_events(events); });
}

double ParticleRecorder::next_pause(const StagedRun& run) const {
  return std::min(run.stage().frames.time_of(next_frame_), track_time(run.stage(), next_track_sample_));
}

RunObserver::Request ParticleRecorder::on_step(const StagedRun& /*run*/) {
  // A frame that is still being written must not hold up the run. Its thread commits afterwards.
  if (!lagging_frame_.valid() || lagging_frame_.wait_for(std::chrono::seconds(0)) != std::future_status::timeout) {
    await_frame();
    const hdf5::Lock lock;
    writer_->commit_if_due();
  }
  return Request::go_on;
}

bool ParticleRecorder::on_pause(StagedRun& run) {
  const Stage& stage = run.stage();
  // The last frame has no work to overlap with, so a run with no other frames needs no memory for a copy.
  for (; run.has_reached(stage.frames.time_of(next_frame_)); ++next_frame_)
    write_frame(run.position().stage, !run.has_reached(stage.duration));
  for (; run.has_reached(track_time(stage, next_track_sample_)); ++next_track_sample_) write_track();
  return true;
}

bool ParticleRecorder::end_stage(StagedRun& run) {
  write_frame(run.position().stage);
  if (!run.stage().tracked_species.empty()) write_track();
  return true;
}

void ParticleRecorder::begin_segment() {
  layout_.first_rows = mark_.rows;
  writer_.emplace(output_.temporary_path(), engine_, layout_, analyses_);
  if (has_checkpoint_) writer_->copy_checkpoint(segment_);
  writer_->commit();
  segment_ = output_.add_segment();
}

void ParticleRecorder::await_frame() {
  if (lagging_frame_.valid()) lagging_frame_.get();
}

void ParticleRecorder::write(const RowCounts& more, const std::function<void()>& write_rows) {
  await_frame();
  const hdf5::Lock lock;
  const bool is_too_wide = more.frames > 0 && engine_.size() > layout_.slots;
  if (is_too_wide) layout_.slots = wider_slots(layout_.slots, engine_.size());
  if (is_too_wide || (!has_checkpoint_ && !writer_->has_room_for(more))) {
    commit();
    begin_segment();
  }
  write_rows();
  mark_.rows = writer_->rows();
}

void ParticleRecorder::write_frame(std::size_t stage, bool may_lag) {
  if (std::exchange(mark_.frame_time, engine_.time()) == engine_.time()) return;
  if (!may_lag || engine_.size() < fewest_for_lagging_frames || !layout_.fields.has_any()) {
    write({.frames = 1}, [&] { writer_->write_frame(stage, mark_.gauge); });
    return;
  }
  write({.frames = 1}, [&] { writer_->begin_frame(stage, mark_.gauge); });
  lagging_columns_.read(engine_, layout_.fields, 0, layout_.slots);
  // Where no thread can be started, the frame is written when it is awaited.
  lagging_frame_ = std::async(std::launch::async | std::launch::deferred, [this] {
    const hdf5::Lock lock;
    writer_->end_frame(lagging_columns_);
    writer_->commit_if_due();
  });
}

void ParticleRecorder::write_track() {
  if (std::exchange(mark_.track_time, engine_.time()) != engine_.time())
    write({.track = 1}, [&] { writer_->write_track(); });
}

void ParticleRecorder::embed_checkpoint(const CheckpointBody& body) {
  write({}, [&] { writer_->write_checkpoint(body); });
  has_checkpoint_ = true;
}

void ParticleRecorder::commit() {
  await_frame();
  const hdf5::Lock lock;
  if (!writer_) return;  // The run has finished, or a new segment has failed.
  writer_->commit();
  writer_->sync();
}

void ParticleRecorder::finish(const std::string& summary, std::span<const AnalysisResult> analyses) {
  await_frame();
  const hdf5::Lock lock;
  writer_->finish(summary, analyses);
  if (std::filesystem::exists(output_.checkpoint_path())) writer_->sync();
  writer_.reset();
}

bool tidy_up(const OutputFile& output) {
  output.remove_checkpoints();
  if (segment_files(output.path()).empty()) return true;
  constexpr double quick_bytes = 2e9;
  try {
    const std::vector<RunPart> parts = read_run_parts(output.path());
    if (size_of(parts) > quick_bytes) return false;
    output.check_room(2 * size_of(parts), {});
    merge_segments(parts, output.temporary_path());
    output.replace_with(output.temporary_path());
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const hdf5::Error&) {
    return false;
  }
}

}  // namespace carom
