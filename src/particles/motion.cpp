#include "particles/motion.hpp"

#include <algorithm>

#include "particles/reference/reference_scheduler.hpp"
#include "particles/tiled/tiled_scheduler.hpp"

namespace carom {

Motion::Motion(State state, Engine engine, std::unique_ptr<Workers> workers, const Tuning& tuning)
    : state_(std::move(state)), workers_(std::move(workers)) {
  if (engine == Engine::tiled && state_.size() >= tuning.fewest_particles) {
    scheduler_ = std::make_unique<TiledScheduler>(state_, *workers_, tuning, diagnostics_);
  } else {
    scheduler_ = std::make_unique<ReferenceScheduler>(state_);
  }
}

bool Motion::step(double time) {
  if (time <= state_.time) return true;
  if (state_.now >= state_.epoch_length) {
    scheduler_->publish();
    end_epoch(state_);
    begin_epoch(state_);
    scheduler_->reset();
  }
  const double wanted = time - state_.epoch_start;
  if (state_.now < wanted) scheduler_->step(std::min(wanted, state_.epoch_length));
  const bool arrived = state_.now >= wanted;
  state_.time = arrived ? time : std::min(state_.epoch_start + state_.now, std::nextafter(time, 0.0));
  return arrived;
}

void Motion::change(const std::function<void(State&)>& edit) {
  scheduler_->publish();
  end_epoch(state_);
  edit(state_);
  begin_epoch(state_);
  lift_resting_balls(state_);
  scheduler_->reset();
}

}  // namespace carom
