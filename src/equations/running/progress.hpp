#pragma once

#include <optional>
#include <string>
#include <utility>

#include "core/member_status.hpp"

namespace carom::equations {

/// Why a member cannot go on.
struct Failure {
  MemberStatus status;
  /// If this is empty, the status says it all.
  std::string reason;
};

/// Watches whether a member is getting anywhere, and says why not: its events pile up, or it is stiff.
class Progress {
 public:
  /// A member is interrupted at least this often, to be tested for stiffness.
  static constexpr double steps_between_tests = 4096;

  /// Counts a crossing or a transition. Returns whether more than `most` have come without the clock moving on.
  bool piles_up(double time, double most) {
    if (!is_in_pile(time)) begin_pile(time, 0);
    return ++pile_size_ > most;
  }
  [[nodiscard]] bool is_in_pile(double time) const { return time - pile_start_ <= 0x1p-44 * time; }
  void begin_pile(double time, double size) {
    pile_start_ = time;
    pile_size_ = size;
  }

  /// Counts steps, and returns whether a test for stiffness is due.
  bool add_steps(double count) {
    steps_ += count;
    if (steps_ < next_test_) return false;
    next_test_ = steps_ + steps_between_tests;
    return true;
  }
  [[nodiscard]] double steps() const { return steps_; }
  [[nodiscard]] double steps_until_test() const { return next_test_ - steps_; }

  /// Takes the result of stiff_time_scale().
  void add_test(std::optional<double> time_scale);
  /// Whether stiffness has cost so many steps that the user should know.
  [[nodiscard]] bool is_held_back() const { return stiff_tests_ * steps_between_tests >= 1e5; }

  /// Counts an event.
  void add_event(double time) {
    if (time - std::exchange(last_event_, time) > 0x1p-30 * time) {
      crowd_start_ = time;
      crowd_size_ = 0;
    }
    ++crowd_size_;
  }

  [[nodiscard]] Failure out_of_steps(double time, double t_end) const;
  [[nodiscard]] Failure out_of_events(const std::string& last_transition) const;

 private:
  double pile_start_ = 0;
  double pile_size_ = 0;
  double steps_ = 0;
  double next_test_ = steps_between_tests;
  double tests_ = 0;
  double stiff_tests_ = 0;
  double time_scale_ = 0;
  /// A crowd is a looser pile: events that follow each other within a billionth of the time so far.
  double last_event_ = 0;
  double crowd_start_ = 0;
  double crowd_size_ = 0;
};

/// The failure of a member whose events pile up in a finite time. `last_transition` is empty if none took part.
Failure pile_up(double time, const std::string& last_transition);

}  // namespace carom::equations
