#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/member_status.hpp"
#include "hybrid/compiled_model.hpp"

namespace carom::hybrid {

struct Integration {
  double tolerance = 1e-13;
  /// A member that needs more fails.
  std::int64_t max_events = 1'000'000;
  std::int64_t max_steps = 20'000'000;
  /// Ascending. They cannot change a result.
  std::span<const double> frame_times;
  bool keep_events = false;
  /// Among lane_kernels(). It cannot change a result.
  std::size_t target = 0;
  /// Called now and then. It may throw.
  std::function<void()> on_pause;
};

struct Members {
  /// One for each member.
  std::span<const double> t_ends;
  /// [member][parameter].
  std::span<const double> parameters;
};

struct Event {
  double time;
  std::size_t kind;
};

/// What a member did not reach is NaN.
struct Results {
  using Columns = std::vector<std::vector<double>>;

  std::vector<MemberStatus> status;
  /// The last time at which each member's state was known.
  std::vector<double> times;
  /// [output][member] and [figure][member].
  Columns outputs;
  Columns figures;
  /// [kind][member].
  Columns event_counts;
  Columns first_times;
  /// [output][member * frames + frame], after any event at the frame's time.
  Columns frames;
  /// [member], in order. Empty unless events are kept.
  std::vector<std::vector<Event>> events;
};

/// Runs the members on the calling thread. A member's results depend on its own parameters alone.
Results integrate(const CompiledModel& model, const Integration& integration, const Members& members);

}  // namespace carom::hybrid
