#include "run/particles/checkpointer.hpp"

namespace carom {

void Checkpointer::save() {
  if (recorder_ != nullptr) recorder_->commit();
  if (const std::filesystem::path path = path_(); !path.empty()) save_checkpoint(path, body_);
  since_saving_ = {};
}

bool Checkpointer::is_due(const StagedRun& run) const {
  return run.stage().checkpoint_seconds > 0 && since_saving_.seconds() >= run.stage().checkpoint_seconds;
}

bool Checkpointer::on_pause(StagedRun& run) {
  if (must_embed_ && run.has_reached(run.last_shared_time())) {
    recorder_->embed_checkpoint(body_);
    must_embed_ = false;
  }
  if (is_due(run) && !run.is_stopping() && !run.stage_is_ending()) save();
  return true;
}

}  // namespace carom
