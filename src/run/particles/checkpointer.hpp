#pragma once

#include <filesystem>
#include <functional>
#include <utility>

#include "core/stopwatch.hpp"
#include "results/checkpoint.hpp"
#include "run/particles/particle_recorder.hpp"
#include "run/particles/staged_run.hpp"

namespace carom {

/// The observer that decides when a checkpoint is made: now and then by the wall clock, at a stop, and just before the
/// end of a run that may be extended later. It must come last in the list, so that a checkpoint holds the work that the
/// other observers have done in the same pause.
class Checkpointer final : public RunObserver {
 public:
  /// It gives the checkpoint's path, which few members of an ensemble ever need. An empty path means no checkpoints.
  using Path = std::function<std::filesystem::path()>;

  /// `body` lists what a checkpoint holds. `recorder` is null for a run that writes no frames.
  Checkpointer(Path path, CheckpointBody body, ParticleRecorder* recorder)
      : path_(std::move(path)),
        body_(std::move(body)),
        recorder_(recorder),
        must_embed_(recorder != nullptr && recorder->has_room_for_checkpoint()) {}

  /// Throws RunError or hdf5::Error.
  void save();

  [[nodiscard]] double next_pause(const StagedRun& run) const override {
    return must_embed_ ? run.last_shared_time() : never;
  }
  Request on_step(const StagedRun& run) override { return is_due(run) ? Request::pause : Request::go_on; }
  bool on_pause(StagedRun& run) override;
  void on_stop(const StagedRun& /*run*/) override { save(); }

 private:
  [[nodiscard]] bool is_due(const StagedRun& run) const;

  Path path_;
  CheckpointBody body_;
  ParticleRecorder* recorder_;
  /// Whether the result has yet to get the checkpoint from which a longer run could go on.
  bool must_embed_;
  Stopwatch since_saving_;
};

}  // namespace carom
