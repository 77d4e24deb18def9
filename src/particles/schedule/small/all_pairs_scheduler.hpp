#pragma once

#include <array>
#include <cstddef>

#include "particles/schedule/small/all_pairs_kernel.hpp"
#include "particles/schedule/strict_scheduler.hpp"

namespace carom {

/// The scheduler for small systems. A ball is tested against all others at once, in vector lanes, and the first event
/// is the least of a short column. Cells and a heap would cost more than they save.
class AllPairsScheduler final : public StrictScheduler {
 public:
  /// The state must have at most BallTable::capacity particles. `kernel` picks one of all_pairs_kernels().
  explicit AllPairsScheduler(State& state, std::size_t kernel = 0)
      : StrictScheduler(state), kernels_(all_pairs_kernels(state.epoch).at(kernel)) {}

 private:
  void begin() override;
  void predict(std::span<const Index> ids, double now) override;
  [[nodiscard]] First first() const override;

  void copy_flight(Index id);

  BallTable balls_{};
  AllPairsKernels kernels_;
  /// A prediction that is no hit on another ball is the same as the fallback.
  std::array<Partner, BallTable::capacity> fallback_partners_{};
  /// How far ahead a search looks, and until when each ball's last one has.
  double look_ahead_ = never;
  std::array<double, BallTable::capacity> looked_until_{};
};

}  // namespace carom
