#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "particles/schedule/lanes/lane_pool.hpp"
#include "particles/schedule/scheduler.hpp"
#include "particles/schedule/small/all_pairs_scheduler.hpp"

namespace carom {

/// The scheduler for a small member of an ensemble. It has a LanePool work out the events, and makes the State follow
/// the pool's trace. An epoch that gets no lane is left to an AllPairsScheduler.
class LaneScheduler final : public Scheduler {
 public:
  /// The pool must outlive this.
  LaneScheduler(State& state, LanePool& pool) : state_(state), pool_(pool) {}
  LaneScheduler(const LaneScheduler&) = delete;
  LaneScheduler& operator=(const LaneScheduler&) = delete;
  ~LaneScheduler() override { leave_lane(); }

  void step(double until) override;
  void reset() override;
  [[nodiscard]] bool is_waiting() const override { return is_waiting_; }

 private:
  template <std::size_t Dimensions>
  void follow_trace(double until);
  template <std::size_t Dimensions>
  void follow(const LaneEvent& event);

  void leave_lane();
  AllPairsScheduler& alone();

  State& state_;
  LanePool& pool_;
  /// Whether the present epoch has asked for a lane.
  bool has_asked_ = false;
  std::optional<std::size_t> lane_;
  bool is_waiting_ = false;
  std::unique_ptr<AllPairsScheduler> alone_;
};

}  // namespace carom
