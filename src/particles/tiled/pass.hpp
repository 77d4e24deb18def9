#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "particles/tally.hpp"
#include "particles/tiled/bucket_queue.hpp"
#include "particles/tiled/flight_log.hpp"
#include "particles/tiled/neighbourhood.hpp"
#include "particles/tiled/predictor.hpp"
#include "particles/tiled/tiling.hpp"

namespace carom {

/// A stretch of time in which events may be carried out in any order.
struct Window {
  double start = 0;
  double end = 0;
  /// When the stall watch's tick that holds `end` begins.
  double last_tick = 0;
  /// Set when the log or a shell outgrows its bound. Every pass then stops.
  std::atomic<bool> abandoned{false};
};

/// What one thread has done in a window. Undone events are subtracted, so at the window's end the totals over all
/// threads are those of the final events.
struct alignas(64) Worksheet {
  Tally tally;
  std::int64_t events_in_last_tick = 0;
  std::int64_t undone = 0;
  std::int64_t growths = 0;
  /// Particles whose next event is in the window, but was out of their pass's reach.
  std::vector<Index> deferred;

  FlightLog::Cursor log_cursor;
  BucketQueue queue;
  std::vector<Index> undo_stack;

  void clear() {
    tally = {};
    events_in_last_tick = undone = growths = 0;
    deferred.clear();
    log_cursor = {};
  }
};

/// Runs some particles to the end of a window, together with those that they meet in its zone.
class Pass {
 public:
  /// Without a zone, the pass must run alone. It then defers nothing.
  Pass(Neighbourhood& neighbourhood, FlightLog& log, const Predictor& predictor, Window& window, Worksheet& sheet,
       int worker, const std::optional<Zone>& zone);

  void run(std::span<const Index> members);

 private:
  static constexpr Index nobody = UINT32_MAX;

  /// Attempts a particle's next event. Returns the particle whose earlier event must be attempted first, or `nobody`.
  Index attempt(Index slot);
  Index attempt_collision(Index slot, Index other, double time);
  void attempt_growth(Index slot, double time);
  void attempt_solo(Index slot, Partner code, double time);

  /// The shift of a predicted hit on a flight of `other` that is closed already, if the prediction holds.
  [[nodiscard]] std::optional<Vec3> shift_of_past_hit(Index slot, Index other, double time) const;

  /// Undoes a particle's events from `time` on, and all that followed from them. Returns false, perhaps halfway, if
  /// that would change a particle which is not this pass's to change.
  bool undo_from(Index slot, double time);
  void undo_last_event(Index slot, Partner partner);

  /// Carries out a physical event on the given flights and counts it with `sign`.
  void apply_collision(Index slot, Flight& flight, Index other, Flight& other_flight, double time, const Vec3& shift,
                       int sign);
  void apply_solo(Index slot, Flight& flight, Partner code, double time, int sign);

  bool reserve_log();
  void plan(Index slot, const Prediction& prediction);
  void replan(Index slot, double from) { plan(slot, predictor_.predict(slot, from)); }
  [[nodiscard]] bool may_change(Index slot) const;
  void defer(Index slot);
  void prefetch_upcoming() const;

  Neighbourhood& neighbourhood_;
  const std::span<Flight> flights_;
  const std::span<Slot> slots_;
  const Space& space_;
  FlightLog& log_;
  const Predictor& predictor_;
  Window& window_;
  Worksheet& sheet_;
  const int worker_;
  const bool alone_;
  const Zone zone_;
};

}  // namespace carom
