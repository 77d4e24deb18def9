#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "particles/schedule/tiled/band_predictor.hpp"
#include "particles/schedule/tiled/flight_log.hpp"
#include "particles/schedule/tiled/kernels.hpp"
#include "particles/schedule/tiled/neighbourhood.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// Finds particles' next events. It bounds all neighbours by their sketches, works out the exact contact time for the
/// likeliest and for any that could still be earlier, and also tries the past flights of neighbours that have run
/// ahead.
///
/// One prediction is a long chain of operations that each wait for the last. So requests are collected, and go through
/// each stage together, in vector lanes. Each thread has its own Predictor.
class Predictor {
 public:
  Predictor(Neighbourhood& neighbourhood, const FlightLog& log) : neighbourhood_(neighbourhood), log_(log) {}

  /// Asks for the next event of a particle's current flight. The caller knows that it need not look before `from`.
  /// `level_with` is a particle whose flight began together with this one, or else the particle itself.
  void ask(Index slot, double from, Index level_with) {
    scans_.slot[count_] = slot;
    scans_.level_with[count_] = level_with;
    departures_.from[count_++] = from;
  }

  /// Whether there is no room for both partners of a collision.
  [[nodiscard]] bool is_full() const { return count_ + 2 > PairBatch::capacity; }

  /// The first stage: renews the sketches, and predicts the exits from the shells.
  void depart();

  /// The second stage, which writes the predictions into the slots. It returns the slots that were asked for.
  std::span<const Index> answer(bool some_are_ahead = true);

  /// These run one stage for a range of slots, when no particle is ahead of `now`. The first stage must have ended for
  /// all particles before the second begins for any.
  void depart_all(Index begin, Index end, double now);
  void answer_all(Index begin, Index end, double now);

  [[nodiscard]] Lookahead& lookahead() { return scans_.lookahead; }

  /// Forgets who has been asked for.
  void clear() { count_ = 0; }

 private:
  /// A neighbour's flight whose exact contact time is wanted, for the pair at the same place in `trial_pairs_`.
  struct Trial {
    std::uint32_t scan;
    Index other;
    /// Which of the neighbour's flights it is: the `past` that it had then, and the event that ends that flight.
    std::uint32_t past;
    Prediction end;
  };

  template <class Stage>
  void in_batches(Index begin, Index end, double now, const Stage& stage);
  void try_likeliest();
  void try_runners_up(std::uint32_t scan);
  void try_closed_flights(std::span<const MaybeAhead> ahead);
  void add_trial(const Trial& trial, const void* flight);
  void run_trials();
  [[nodiscard]] double time_with_any_image(std::size_t trial) const;

  Neighbourhood& neighbourhood_;
  const FlightLog& log_;

  std::size_t count_ = 0;
  Departures departures_;
  Scans scans_;
  LikeliestHits hits_;
  /// For each particle that was asked for, the neighbour that has the least bound.
  std::array<Index, PairBatch::capacity> likeliest_{};

  PairBatch trial_pairs_;
  std::array<Trial, PairBatch::capacity> trials_{};
  std::size_t trial_count_ = 0;
  std::unique_ptr<BandPredictor> in_bands_;
};

}  // namespace carom
