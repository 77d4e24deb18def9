#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "hybrid/dynamics.hpp"
#include "hybrid/integrator.hpp"
#include "hybrid/lanes.hpp"

namespace carom::hybrid {

/// What is known of a member besides the values of its symbols. While the member is in a lane, the Batch has its
/// current time, steps and guard; the time and steps are copied back when a step is interrupted.
struct MemberState {
  Mode mode{};
  /// The equations that it follows, and the number of their queue. A queue has one program at a time.
  const Program* program = nullptr;
  std::size_t queue = 0;
  double time = 0;
  /// The time, and the number of further steps, at which its steps are interrupted at the latest.
  double horizon = 0;
  double steps_left = 0;
  /// These three are as in Batch.
  double on_guard = no_guard;
  double last_length = 0;
  bool tangential = false;
  std::int64_t events = 0;
  std::size_t next_frame = 0;
};

/// The states and results of all members in one call of integrate(). It counts events, and records the frames and how
/// each member ended.
class MemberStates {
 public:
  MemberStates(const CompiledModel& model, const Integration& integration, const Members& members);

  [[nodiscard]] std::size_t size() const { return states_.size(); }
  [[nodiscard]] const Integration& integration() const { return integration_; }
  [[nodiscard]] const Members& inputs() const { return inputs_; }
  [[nodiscard]] double t_end(std::size_t index) const { return inputs_.t_ends[index]; }
  [[nodiscard]] bool has_ended(std::size_t index) const { return results_.status[index] != MemberStatus::not_run; }
  MemberState& operator[](std::size_t index) { return states_[index]; }

  /// A member's parameters and variables, with one entry for each symbol.
  std::span<double> values(std::size_t index) { return {values_.data() + index * symbols_, symbols_}; }

  /// Gives a member its parameters, and records its figures. Returns false if they are invalid, and the member has
  /// failed.
  bool set_parameters(std::size_t index);

  /// Counts an event at the member's time. Returns false, and counts nothing, if that would exceed `max_events`.
  bool record_event(std::size_t index, std::size_t kind) {
    MemberState& member = states_[index];
    if (++member.events > integration_.max_events) return false;
    if (results_.event_counts[kind][index]++ == 0) results_.first_times[kind][index] = member.time;
    if (integration_.keep_events) keep_event(index, kind);
    return true;
  }

  /// Records the member's remaining frames before the time `until`. `move(values, time)` must advance a copy of the
  /// member's values to the time of a frame.
  template <class Move>
  void record_frames(std::size_t index, double until, Dynamics& dynamics, const Move& move) {
    const std::span<const double> times = integration_.frame_times;
    for (const MemberState& member = states_[index];
         member.next_frame < times.size() && times[member.next_frame] < until * before_event_;) {
      frame_values_.assign(values(index).begin(), values(index).end());
      move(std::span(frame_values_), times[member.next_frame]);
      record_frame(index, dynamics);
    }
  }

  /// Records the member's present outputs as its final ones, and returns them.
  std::span<const double> record_outputs(std::size_t index, Dynamics& dynamics);

  /// These end a member, and return false as Dynamics does then. A member that is done gets the frames up to its time.
  /// One that has failed keeps its frames so far, and its final outputs become NaN.
  bool finish(std::size_t index, Dynamics& dynamics);
  bool fail(std::size_t index, MemberStatus status, std::string_view reason = {});

  void note_stiffness() { results_.is_stiff = true; }
  Results take_results();

 private:
  void keep_event(std::size_t index, std::size_t kind);
  void record_frame(std::size_t index, Dynamics& dynamics);

  const CompiledModel& model_;
  const Integration& integration_;
  Members inputs_;
  std::size_t symbols_;
  /// A typed model's clock may tick at 3 x 0.1, and a frame at 0.3 is to show the state after that. So for those models
  /// this factor is a rounding error short of 1.
  double before_event_;
  std::vector<MemberState> states_;
  std::vector<double> values_;
  std::vector<double> frame_values_;
  std::vector<double> outputs_;
  Results results_;
};

}  // namespace carom::hybrid
