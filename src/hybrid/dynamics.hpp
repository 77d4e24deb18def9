#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "carom/hybrid/model.hpp"
#include "hybrid/lanes.hpp"
#include "hybrid/program.hpp"

namespace carom::hybrid {

/// Why a member's steps have stopped. Its values and its time are those at which they did.
struct Interruption {
  enum class Cause : std::uint8_t {
    /// The member has reached its `horizon`.
    horizon,
    /// It has used up its `steps_left`, or crossed a guard, or both.
    steps_or_guard,
    /// Its series were not finite, so it is still where the last step began.
    overflow
  };

  std::size_t member = 0;
  Cause cause = Cause::horizon;
  /// The `index` of the gap that has fallen, if one has.
  std::optional<std::size_t> guard;
  /// The last step and the member's lane in it. There is none after a closed form.
  Step* step = nullptr;
  std::size_t lane = 0;
};

/// Decides what happens to members between their steps: how they start, what an event does, and which equations they
/// follow next. A model that is written in C++ does that with its callbacks, and a typed one with its state chart. Each
/// call of integrate() has an object of its own, which works on that call's MemberStates.
class Dynamics {
 public:
  Dynamics() = default;
  Dynamics(const Dynamics&) = delete;
  Dynamics& operator=(const Dynamics&) = delete;
  virtual ~Dynamics() = default;

  /// These return whether the member goes on. If it does, they have set its `program`, `horizon` and `steps_left`.
  virtual bool start(std::size_t member) = 0;
  virtual bool resume(const Interruption& interruption) = 0;

  /// Is offered all the interruptions of one step first. Returns the places in that list of those that it has dealt
  /// with together, and whose members go on. The others are then passed to resume().
  virtual LaneSet resume_together(std::span<const Interruption> /*interruptions*/) { return 0; }

  /// Computes every output from one member's `values`.
  virtual void compute_outputs(std::span<double> values, Mode mode, double time, std::span<double> outputs) = 0;
};

}  // namespace carom::hybrid
