#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "particles/event.hpp"
#include "particles/tiled/flight_log.hpp"
#include "particles/tiled/kernels.hpp"
#include "particles/tiled/neighbourhood.hpp"

namespace carom {

/// Finds particles' next events among their neighbours, some of which may have run ahead of them. One prediction is a
/// long chain of dependent operations, so they are collected and made together, stage by stage. Each thread has its own.
class Predictor {
 public:
  Predictor(Neighbourhood& neighbourhood, const FlightLog& log) : neighbourhood_(neighbourhood), log_(log) {}

  /// Asks for the first event of the current flight, given that it has none before `from` that it must find by itself.
  /// `level_with` is a particle whose flight began together with this one, or the particle itself.
  void ask(Index slot, double from, Index level_with) {
    scans_[count_].slot = slot;
    scans_[count_].level_with = level_with;
    from_[count_++] = from;
  }

  /// Whether there is no room for both partners of a collision.
  [[nodiscard]] bool is_full() const { return count_ + 2 > Pairs::capacity; }

  /// Renews the sketches of the particles that have been asked for.
  void sketch();

  /// Writes their predictions into their slots, and returns who they were.
  std::span<const Scan> answer();

  /// The same for consecutive slots whose sketches are new, when no particle is ahead of `now`.
  void answer_level(Index begin, Index end, double now);

  /// Forgets who has been asked for.
  void clear() { count_ = 0; }

 private:
  /// A pair in `pairs_`.
  struct Trial {
    std::uint32_t scan;
    Index other;
    /// The other's flight: its `past`, and the event that ends it.
    std::uint32_t past;
    Prediction end;
  };

  /// The earliest event found for a scan so far.
  struct Finding {
    Prediction event;
    std::uint32_t partner_past;
  };

  std::span<const Scan> answer(bool some_are_ahead);
  std::size_t scan();
  void try_likeliest();
  void try_closed_flights(std::span<const MaybeAhead> ahead);
  void try_runners_up();
  void add_trial(const Trial& trial, const Vec3& position);
  void run_trials();
  void conclude();

  Neighbourhood& neighbourhood_;
  const FlightLog& log_;

  std::size_t count_ = 0;
  std::array<Scan, Pairs::capacity> scans_{};
  std::array<double, Pairs::capacity> from_{};
  /// From the shells.
  std::array<double, Pairs::capacity> exits_{};
  std::array<Finding, Pairs::capacity> findings_{};
  std::vector<float> bounds_;
  std::vector<MaybeAhead> ahead_;

  Pairs pairs_;
  std::array<Trial, Pairs::capacity> trials_{};
  std::size_t trial_count_ = 0;
};

}  // namespace carom
