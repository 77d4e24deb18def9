#pragma once

#include <cstdint>

#include "core/archive.hpp"
#include "core/vector_math.hpp"

namespace carom {

/// What swap Monte Carlo keeps from one batch of attempts to the next.
struct SwapState {
  /// The rate for which the next batch is planned, the time from which its attempts are counted, and when it is due.
  double rate = 0;
  double since = 0;
  double due = never;
  /// The fraction of an attempt that the last batch has left over.
  double owed = 0;
  /// The attempts on two unlike particles, and how many have succeeded.
  std::int64_t attempts = 0;
  std::int64_t accepted = 0;
  /// Whether the conditions have changed since those were counted, so that the next batch counts from zero.
  bool counts_anew = false;

  void transfer(Archive& archive) { archive(rate, since, due, owed, attempts, accepted, counts_anew); }
};

}  // namespace carom
