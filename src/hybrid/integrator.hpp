#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/member_status.hpp"
#include "hybrid/compiled_model.hpp"

namespace carom::hybrid {

/// How to integrate a set of members, and what to record of them.
struct Integration {
  double tolerance = 1e-13;
  /// A member fails if it needs more events or more steps than these.
  std::int64_t max_events = 1'000'000;
  std::int64_t max_steps = 20'000'000;
  /// The times at which to record the outputs, in ascending order. Frames are evaluated within the steps and never end
  /// one, so they cannot change a result.
  std::span<const double> frame_times;
  bool keep_events = false;
  /// The instruction set to use, as an index into lane_kernels(). It cannot change a result.
  std::size_t target = 0;
  /// Called after about every thousand steps of a batch. It may throw, which abandons the integration.
  std::function<void()> on_pause;
};

/// All that a member of a typed model needs to go on later.
struct Snapshot {
  Mode mode{};
  double time = 0;
  std::vector<double> values;
};

/// The inputs that differ from member to member.
struct Members {
  /// The time at which each member ends.
  std::span<const double> t_ends;
  /// The parameter values, indexed as [member][parameter].
  std::span<const double> parameters;
  /// Each member's seed. Only a typed model that draws random numbers needs them.
  std::span<const std::uint64_t> seeds;
  /// If this is set, the members of a typed model go on from there, with their own parameters.
  const Snapshot* from = nullptr;
};

struct Event {
  double time;
  /// An index into Model::Definition::event_kinds.
  std::size_t kind;
};

/// The results of a set of members, with one array for each quantity, as the result file stores them. A value that a
/// member did not reach is NaN.
struct Results {
  using Columns = std::vector<std::vector<double>>;

  std::vector<MemberStatus> status;
  /// The last time at which each member's state was known.
  std::vector<double> times;
  /// Why members have failed, where there is more to say than their status and time.
  std::map<std::size_t, std::string> reasons;
  /// Whether stiffness has cost any member very many steps.
  bool is_stiff = false;
  /// This is kept only if there is one member.
  Snapshot last_state;
  /// The final outputs, indexed as [output][member], and the figures, indexed as [figure][member].
  Columns outputs;
  Columns figures;
  /// The number of events of each kind and the time of the first, indexed as [kind][member].
  Columns event_counts;
  Columns first_times;
  /// The outputs at the frame times, indexed as [output][member * frames + frame]. A frame shows the state after any
  /// event at the same time.
  Columns frames;
  /// Each member's events in time order. This is empty unless Integration::keep_events is set.
  std::vector<std::vector<Event>> events;
};

/// The order of the Taylor series for a tolerance.
int series_order(double tolerance);

/// Runs the members on the calling thread. A member's results depend on its own inputs alone, not on the members that
/// it is run with.
Results integrate(const CompiledModel& model, const Integration& integration, const Members& members);

}  // namespace carom::hybrid
