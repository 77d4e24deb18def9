#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "core/workers.hpp"
#include "particles/schedule/scheduler.hpp"
#include "particles/schedule/tuning.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Leaves a large system to the TiledScheduler or, while its particles pass many others between two events, to the
/// DiluteScheduler. Both give the same bits, so it may change from one to the other at any time.
class LargeScheduler final : public Scheduler {
 public:
  LargeScheduler(State& state, Workers& workers, const Tuning& tuning, Diagnostics& diagnostics);

  void step(double until) override;
  void reset() override;

 private:
  /// Makes the scheduler that suits the free path, unless it is the present one.
  void choose();

  State& state_;
  Workers& workers_;
  const Tuning tuning_;
  Diagnostics& diagnostics_;
  std::unique_ptr<Scheduler> chosen_;
  bool is_dilute_ = false;
  /// How many particles there were when it was made, and how many had been inserted. Its arrays are for those.
  std::pair<std::size_t, std::int64_t> population_;

  /// The mean distance between two events of a particle, in spacings, as last measured. Where particles crowd together,
  /// it is far shorter than their packing fraction suggests.
  double free_path_ = never;
  /// What all particles have travelled since then, in spacings, and the number of events in that time.
  double travelled_ = 0;
  std::int64_t events_ = 0;
};

}  // namespace carom
