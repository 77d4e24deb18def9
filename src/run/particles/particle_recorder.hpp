#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <optional>
#include <span>
#include <vector>

#include "results/output_file.hpp"
#include "results/particles/h5md_writer.hpp"
#include "run/particles/staged_run.hpp"

namespace carom {

/// How much of a run has been recorded. A checkpoint keeps it, so that a resumed run writes no row twice.
struct RecordMark {
  RowCounts rows;
  /// The times of the latest frame and of the latest sample of the track.
  double frame_time = -1;
  double track_time = -1;
  /// The totals at the latest frame. They are not part of transfer(), since older checkpoints lack them.
  FrameGauge gauge;

  void transfer(Archive& archive) { archive(rows.frames, rows.track, rows.events, frame_time, track_time); }
};

/// From this many particles on, another thread writes a frame while the run goes on. A smaller frame is written in less
/// time than a thread takes to start.
inline constexpr std::size_t fewest_for_lagging_frames = 16384;

/// The observer that writes a particle run's frames, track and events. A file has room for only so many rows and so
/// many particles, and is never reopened, so the result may take several segments. Every function throws hdf5::Error or
/// RunError.
class ParticleRecorder final : public RunObserver {
 public:
  /// Publishes a new result with its first frame or, from a `mark` with rows, begins a segment of the old one.
  /// `analyses` give the shapes of their datasets.
  ParticleRecorder(const OutputFile& output, const ParticleEngine& engine, H5mdLayout layout,
                   std::vector<AnalysisResult> analyses, const RecordMark& mark);
  ~ParticleRecorder() override;

  void begin_stage(StagedRun& run) override;
  [[nodiscard]] Fluxes wanted_fluxes(const StagedRun& run) const override;
  [[nodiscard]] bool wants_events(const StagedRun& run) const override { return run.stage().logs_events; }
  [[nodiscard]] bool wants_turnover(const StagedRun& /*run*/) const override { return layout_.fields.identity; }
  void on_events(std::span<const Event> events, const StagedRun& run) override;
  [[nodiscard]] double next_pause(const StagedRun& run) const override;
  /// Commits the rows if that is due.
  Request on_step(const StagedRun& run) override;
  bool on_pause(StagedRun& run) override;
  bool end_stage(StagedRun& run) override;

  [[nodiscard]] const RecordMark& mark() const { return mark_; }

  [[nodiscard]] bool has_room_for_checkpoint() const { return layout_.checkpoint_bytes > 0; }
  /// Puts a checkpoint into the result, so that the run can be extended later. After this, a segment begins only for a
  /// frame that is too wide for the old one.
  void embed_checkpoint(const CheckpointBody& body);

  /// Waits for the disk too, so that a checkpoint never counts rows that a power failure could lose.
  void commit();

  void finish(const std::string& summary, std::span<const AnalysisResult> analyses);

 private:
  void begin_segment();
  /// Waits for a lagging frame, and throws what writing it has thrown. Call it before taking the HDF5 lock.
  void await_frame();
  void write(const RowCounts& more, const std::function<void()>& write_rows);

  /// Stored times must increase, so these two do nothing if the clock has not moved since their last call.
  /// `may_lag` lets another thread write a copy of a large frame.
  void write_frame(std::size_t stage, bool may_lag = false);
  void write_track();

  const OutputFile& output_;
  const ParticleEngine& engine_;
  H5mdLayout layout_;
  std::vector<AnalysisResult> analyses_;
  RecordMark mark_;
  /// Indices into the stage's times of frames and of track samples. Every pause writes all that is due, so these
  /// follow from the clock, and a checkpoint need not keep them.
  std::uint64_t next_frame_ = 0;
  std::uint64_t next_track_sample_ = 0;
  bool has_checkpoint_ = false;
  /// The file that the writer is writing.
  std::filesystem::path segment_;
  std::optional<H5mdWriter> writer_;
  FrameColumns lagging_columns_;
  std::future<void> lagging_frame_;
};

/// Ends a complete run: removes its checkpoint, and joins its segments unless that would take long or fail.
/// Returns whether the result is one plain file.
bool tidy_up(const OutputFile& output);

}  // namespace carom
