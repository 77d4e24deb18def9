#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "equations/running/regime.hpp"
#include "equations/running/trace.hpp"

namespace carom::equations {

struct Situation;

/// All that happened to a member at one instant.
struct Shortcut {
  /// The gap whose fall began the instant.
  std::size_t guard = 0;
  Trace trace;
  /// The discrete symbols that changed.
  std::vector<Trace::SlotValue> changes;
  /// The transitions whose triggers fired, each with whether it acted.
  std::vector<std::pair<const Transition*, bool>> firings;
  Situation* next = nullptr;
};

/// A regime, together with a value for each side and for all else that the chart remembers as a yes or a no.
struct Situation {
  Regime* regime = nullptr;
  std::vector<Shortcut> shortcuts;
  int recordings = 0;
};

/// Nearly all instants in a sweep are like an earlier one: in the same situation, the same gap has fallen, and all
/// signs come out the same. Working such an instant out again would cost more than the steps that lead to it. So it is
/// recorded once, and replayed wherever its checks pass. A replay has the same result as the full work, to the last
/// bit. Instants with timers, draws, cells, sliding or a tangent are not recorded.
class Shortcuts {
 public:
  /// An instant with more firings is not recorded.
  static constexpr std::int64_t most_firings = 8;

  explicit Shortcuts(Workspace& work);

  /// The situation of the member in the workspace. It is null if there can be no shortcuts from it.
  Situation* situation_in(Regime& regime);

  /// Records what the workspace does between these two calls, unless the situation has had its share of attempts.
  void begin_recording(Situation& from, std::size_t guard);
  void add_firing(const Transition& transition, bool acts) {
    if (from_ != nullptr) recorded_.firings.emplace_back(&transition, acts);
  }
  /// `next` is null if the member has ended, or if its situation is.
  void end_recording(Situation* next);

 private:
  Workspace& work_;
  std::vector<Slot> discrete_;
  std::vector<bool> is_discrete_;
  /// A key has a byte for each discrete symbol, all of which are small whole numbers, and then the mode's number.
  std::unordered_map<std::string, Situation> situations_;
  std::string key_;

  Situation* from_ = nullptr;
  Shortcut recorded_;
  std::vector<double> values_before_;
};

}  // namespace carom::equations
