#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "core/big_vector.hpp"
#include "particles/schedule/lanes/lane_kernel.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Runs small systems side by side, one in each vector lane, for the LaneSchedulers of one thread.
///
/// Nothing that watches a system can change its motion within an epoch. So a lane takes a copy of the flights, runs
/// ahead, and writes down each event. The system's own scheduler then reads that trace at its own pace, pausing for
/// averages, frames and checkpoints as any other does.
class LanePool {
 public:
  /// `kernel` picks one of lane_kernels().
  explicit LanePool(std::size_t kernel = 0);

  /// Gives the state's present epoch a lane, unless none is free or the epoch has something that lanes do not cover.
  std::optional<std::size_t> enter(const State& state);
  void leave(std::size_t lane);

  /// Takes all lanes some dozens of events further. Call it when their schedulers have read what they can. A scheduler
  /// that will read no further must leave its lane, or it holds up all others.
  void run();

  /// The lane's events that have not been dropped, in order. They are complete only before known_until().
  [[nodiscard]] std::span<const LaneEvent> trace(std::size_t lane) const { return {unread_[lane], table_.trace[lane]}; }
  [[nodiscard]] double known_until(std::size_t lane) const { return table_.events.time[lane]; }
  void drop(std::size_t lane, std::size_t events) { unread_[lane] += events; }

 private:
  /// The most turns in one run. More would waste work beyond a member's end, and fewer would switch members too often.
  static constexpr std::size_t most_turns = 64;
  /// A trace keeps the events of its last instant for the next run, of which each ball has at most one.
  static constexpr std::size_t trace_capacity = most_turns + most_balls_in_lanes + 1;

  void copy_balls(const State& state, std::size_t lane);
  void survey();

  LaneTable table_{};
  BigVector<LaneEvent> traces_;
  std::array<LaneEvent*, member_lanes> unread_{};
  /// The system in each lane, or null.
  std::array<const State*, member_lanes> states_{};

  std::size_t kernel_index_;
  /// The first system in an empty pool chooses these.
  int dimensions_ = 0;
  const PairRule* rule_ = nullptr;
  LaneKernel kernel_ = nullptr;
  MemberKernel collide_ = nullptr;
};

}  // namespace carom
