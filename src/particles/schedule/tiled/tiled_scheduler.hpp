#pragma once

#include <optional>
#include <vector>

#include "core/workers.hpp"
#include "particles/schedule/reference/reference_scheduler.hpp"
#include "particles/schedule/scheduler.hpp"
#include "particles/schedule/tiled/flight_log.hpp"
#include "particles/schedule/tiled/neighbourhood.hpp"
#include "particles/schedule/tiled/tile_pass.hpp"
#include "particles/schedule/tiled/tiling.hpp"
#include "particles/schedule/tuning.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// The scheduler for large systems, which works in cache and on all cores.
///
/// It cuts space into tiles, and time into windows. In each window, the tiles of one colour run to its end in parallel,
/// then those of the next colour, and whatever proves to have come too soon is undone. The result is that of strict
/// time order, bit for bit. docs/engine.md has a picture and the reasoning.
class TiledScheduler final : public Scheduler {
 public:
  TiledScheduler(State& state, Workers& workers, const Tuning& tuning, Diagnostics& diagnostics);

  void step(double until) override;
  void reset() override;

 private:
  void rebuild();
  [[nodiscard]] TileCounts tile_counts() const;
  void run_window(Window& window);
  void keep_window(const Window& window);
  void record_events(const Window& window);
  /// Takes back what the latest event of a particle has done to its pair's band.
  void restore_band(Index slot);
  void discard_window(const Window& window, bool needs_order);
  [[nodiscard]] std::int64_t total(std::int64_t ThreadScratch::* counter) const;
  [[nodiscard]] std::int64_t kept_events() const;

  State& state_;
  Workers& workers_;
  const Tuning tuning_;
  Diagnostics& diagnostics_;
  Kernels kernels_{};
  Neighbourhood neighbourhood_;
  Tiling tiling_;
  FlightLog log_;
  std::vector<ThreadScratch> scratch_;

  bool needs_rebuild_ = true;
  std::int64_t widenings_since_rebuild_ = 0;
  bool needs_estimate_ = true;
  double window_length_ = never;
  double free_time_ = never;
  int failed_windows_ = 0;

  /// The reference scheduler takes over, up to `strict_until_`, where no window can hold the events: in a burst at one
  /// instant, or a stall. It also finds the very event that exhausts the collapse guard.
  std::optional<ReferenceScheduler> strict_;
  double strict_until_ = 0;
};

}  // namespace carom
