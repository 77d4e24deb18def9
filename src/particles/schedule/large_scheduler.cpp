#include "particles/schedule/large_scheduler.hpp"

#include <algorithm>

#include "particles/schedule/dilute/dilute_scheduler.hpp"
#include "particles/schedule/tiled/tiled_scheduler.hpp"

namespace carom {
namespace {

Tuning with_dilute_path(Tuning tuning, const State& state, const Workers& workers) {
  // More threads favour the tiled scheduler, which also carries out its events in parallel. It needs some thousands of
  // particles for each.
  const double threads = std::clamp<double>(static_cast<double>(state.size()) / 3000, 1, workers.count());
  if (tuning.dilute_path == 0) tuning.dilute_path = state.epoch.dimensions * (0.3 + 0.7 * threads);
  return tuning;
}

}  // namespace

LargeScheduler::LargeScheduler(State& state, Workers& workers, const Tuning& tuning, Diagnostics& diagnostics)
    : state_(state), workers_(workers), tuning_(with_dilute_path(tuning, state, workers)), diagnostics_(diagnostics) {}

void LargeScheduler::reset() {
  if (population_ != std::pair(state_.size(), state_.turnover.inserted)) chosen_.reset();
  if (chosen_) chosen_->reset();
}

void LargeScheduler::choose() {
  const double path = std::min(free_path_, state_.scales.free_path_in_spacings());
  // A change has its cost, so the present scheduler is given the benefit of the doubt.
  const bool is_dilute = path > tuning_.dilute_path * (is_dilute_ ? 0.8 : 1) && DiluteScheduler::suits(state_);
  if (chosen_ && is_dilute == is_dilute_) return;
  is_dilute_ = is_dilute;
  population_ = {state_.size(), state_.turnover.inserted};
  chosen_.reset();  // Its memory is freed before the other takes its own.
  if (is_dilute) {
    chosen_ = std::make_unique<DiluteScheduler>(state_, workers_, tuning_.kernel);
    ++diagnostics_.dilute_spells;
  } else {
    chosen_ = std::make_unique<TiledScheduler>(state_, workers_, tuning_, diagnostics_);
  }
}

void LargeScheduler::step(double until) {
  choose();
  const double start = state_.now;
  const std::int64_t events_before = state_.tally.events();
  chosen_->step(until);

  const auto count = static_cast<double>(state_.size());
  events_ += state_.tally.events() - events_before;
  travelled_ += count * (state_.now - start) * state_.scales.rms_speed / state_.scales.spacing;
  const double enough = 200 + count / 2;
  const auto flights = static_cast<double>(2 * events_);
  if (flights < enough && travelled_ < enough * tuning_.dilute_path) return;
  free_path_ = travelled_ / flights;
  travelled_ = 0;
  events_ = 0;
}

}  // namespace carom
