#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "particles/schedule/tiled/bucket_queue.hpp"
#include "particles/schedule/tiled/collider.hpp"
#include "particles/schedule/tiled/flight_log.hpp"
#include "particles/schedule/tiled/neighbourhood.hpp"
#include "particles/schedule/tiled/predictor.hpp"
#include "particles/schedule/tiled/tiling.hpp"
#include "particles/state/tally.hpp"

namespace carom {

/// A stretch of time in which events may be carried out in any order, and undone. At its end all particles are level
/// again, and the log can be emptied.
struct Window {
  double start = 0;
  double end = 0;
  /// When the stall watch's tick that holds `end` begins.
  double last_tick = 0;
  /// Set when the log or a shell outgrows its bound. Every pass then stops.
  std::atomic<bool> abandoned{false};
};

/// One thread's working memory, and its counts of what it has done in the present window. Threads share none of it, and
/// it starts on a cache line of its own. Undone events are subtracted, perhaps by another thread, so only the totals
/// over all threads at the window's end have a meaning.
struct alignas(64) ThreadScratch {
  ThreadScratch(Neighbourhood& neighbourhood, const FlightLog& log)
      : collider(neighbourhood.flights, neighbourhood.side), predictor(neighbourhood, log) {}

  Collider collider;
  Predictor predictor;
  Tally tally;
  std::int64_t events_in_last_tick = 0;
  std::int64_t undone = 0;
  std::int64_t widenings = 0;
  /// Particles whose next event is in the window, but would have changed a particle outside the pass's zone.
  std::vector<Index> deferred;

  FlightLog::Cursor log_cursor;
  BucketQueue queue;
  std::vector<Index> undo_stack;
  std::vector<SlotRun> vicinity;
  /// Copies of two particles' side state, on which an undone event is played again.
  std::array<std::vector<double>, 2> replayed_side;

  void clear() {
    tally = {};
    events_in_last_tick = undone = widenings = 0;
    deferred.clear();
    log_cursor = {};
    collider.clear();
    predictor.clear();
  }
};

/// Runs one tile's particles to the end of a window, together with those that they meet inside its zone.
///
/// This is the optimistic (Time Warp) part of the engine. An event is carried out as soon as it looks right. If it
/// turns out that one of its particles has already had later events, those are undone first. What would reach outside
/// the zone is deferred to a last pass, which runs alone.
class TilePass {
 public:
  /// Without a zone, the pass must run alone. It then defers nothing.
  TilePass(Neighbourhood& neighbourhood, FlightLog& log, Window& window, ThreadScratch& scratch, int worker,
           const std::optional<Zone>& zone);

  /// `next` is the tile that this thread will run next, if that is known.
  void run(std::span<const Index> residents, const Tile* next = nullptr);

 private:
  static constexpr Index nobody = UINT32_MAX;

  /// Attempts a particle's next event. Returns the particle whose earlier event must be attempted first, or `nobody`.
  Index attempt(Index slot);
  Index attempt_collision(Index slot, Index other, double time);
  void attempt_widening(Index slot, double time);
  void attempt_solo(Index slot, Partner code, double time);

  /// Whether a particle's predicted hit still holds although `other` has had events since: the flight of `other` that
  /// it was predicted for must last until the hit.
  [[nodiscard]] bool hits_closed_flight(Index slot, Index other, double time) const;

  /// Undoes a particle's events from `time` on, and all that followed from them. Returns false, perhaps halfway, if
  /// that would change a particle which is not this pass's to change.
  bool undo_from(Index slot, double time);
  void undo_last_event(Index slot, Partner partner);

  /// Carries out a physical event on the given flights and counts it with `sign`.
  void apply_collision(Index slot, const CollidingBall& ball, Index other, const CollidingBall& other_ball, double time,
                       int sign);
  BandEvent apply_band_event(const CollidingBall& ball, const CollidingBall& other_ball, BandId band, double time,
                             int sign);
  /// Carries out the event of a pair in an epoch that has bands, once both flights are in the log.
  void meet_in_band(Index slot, Index other, double time);
  void apply_solo(Index slot, const CollidingBall& ball, Partner code, double time, int sign);

  [[nodiscard]] CollidingBall ball_in(Index slot) const;
  bool reserve_log();
  /// Asks for a new prediction. The particle is then left alone until settle() has carried out the waiting collisions
  /// and made the waiting predictions.
  void replan(Index slot, double from, Index level_with);
  void replan(Index slot, double from) { replan(slot, from, slot); }
  void give_up_hit(Index slot, double time);
  void settle();
  [[nodiscard]] bool may_change(Index slot) const;
  void defer(Index slot);
  /// A busy tile needs most of its particles, and memory delivers them far faster in order than one by one. Reading
  /// them ahead makes a large system about a fifth faster.
  void bring_into_cache(std::span<const Index> residents) const;
  /// Drops the entries that newer predictions have replaced, and prefetches what the others will need.
  [[nodiscard]] std::span<const BucketQueue::Entry> prepare(std::span<BucketQueue::Entry> batch) const;

  Neighbourhood& neighbourhood_;
  const std::span<Flight> flights_;
  const std::span<Slot> slots_;
  const Neighbourhood::Shells shells_;
  const EpochParameters& epoch_;
  FlightLog& log_;
  Window& window_;
  ThreadScratch& scratch_;
  const int worker_;
  const bool alone_;
  /// Whether collisions cannot be left to the Collider, whatever the pair.
  const bool collides_singly_;
  const Zone zone_;
};

}  // namespace carom
