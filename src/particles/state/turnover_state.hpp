#pragma once

#include <cstdint>
#include <vector>

#include "core/archive.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// What sinks and sources remember from one epoch to the next. protocol/turnover.hpp has the logic that reads and
/// updates it; the schedulers only watch its limit.
struct TurnoverState {
  /// What a particle keeps while it is outside the system.
  struct Identity {
    std::int32_t label = 0;
    std::int32_t species = 0;
    double radius = 0;
    double mass = 0;

    void transfer(Archive& archive) { archive(label, species, radius, mass); }
  };

  /// The progress of one source.
  struct Feed {
    /// How many new balls are due. It includes the fraction of the next one.
    double owed = 0;
    /// Whether a ball found no room at the latest try.
    bool is_blocked = false;

    void transfer(Archive& archive) { archive(owed, is_blocked); }
  };

  /// The ids of the particles that have been absorbed in this epoch, in rising order.
  std::vector<Index> gone;
  /// The particles that are to be recycled, the longest waiting first.
  std::vector<Identity> waiting;
  std::vector<Feed> feeds;
  std::int64_t inserted = 0;
  /// The label of the next new particle. It is set when the State first gets labels.
  std::int64_t next_label = 0;
  double next_length = 0;
  /// An epoch ends with the absorption that brings their count to this.
  std::int64_t limit = INT64_MAX;

  void transfer(Archive& archive) { archive(gone, waiting, feeds, inserted, next_label, next_length, limit); }
};

}  // namespace carom
