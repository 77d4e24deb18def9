#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace carom {

class LanePool;

/// The schedulers' free choices. None can change a result, which the tests show by setting odd ones.
struct Tuning {
  /// Zero lets the scheduler choose, by the numbers of particles and threads.
  double particles_per_tile = 0;
  /// The length of a window, in events for each particle. Zero lets the scheduler choose, by the system's size and
  /// dimension.
  double window_events = 0;
  /// Windows shrink when more than this share of the events is undone.
  double undone_share = 0.02;
  /// The mean length of a neighbour list. With 13, most lists fit in one cache line; shorter lists are no faster.
  double neighbours = 13;
  /// Shells are built anew after this many widenings for each particle. The speed is the same from 0.02 to 0.08.
  double widenings_per_rebuild = 0.04;
  /// A window is abandoned when its log passes this many entries for each particle.
  double log_entries = 8;
  /// Which of available_kernels() to use.
  std::size_t kernel = 0;
  /// Systems with fewer particles gain nothing from shells and windows, and test all pairs in strict order. Without
  /// a value, the number is chosen by the density.
  std::optional<std::size_t> fewest_particles{};
  /// A gas counts as dilute if its free path is longer than this many spacings of its particles. Zero lets the
  /// scheduler choose, by the number of threads.
  double dilute_path = 0;
  /// The pool in which a small enough system runs beside others. Without one, it runs alone.
  LanePool* lanes = nullptr;
};

/// What the schedulers of large systems have done, for tests and benchmarks.
struct Diagnostics {
  std::int64_t windows = 0;
  std::int64_t abandoned_windows = 0;
  /// Stretches of time that were left to the reference scheduler.
  std::int64_t strict_stretches = 0;
  std::int64_t rebuilds = 0;
  std::int64_t widenings = 0;
  std::int64_t undone_events = 0;
  /// Events that no tile could carry out.
  std::int64_t serial_events = 0;
  /// How often the DiluteScheduler has taken over.
  std::int64_t dilute_spells = 0;
  int most_tiles_at_once = 0;
};

}  // namespace carom
