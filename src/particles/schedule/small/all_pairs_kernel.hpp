#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "particles/schedule/small/image_watch.hpp"
#include "particles/state/event.hpp"

// The inner loops of the AllPairsScheduler, compiled for several instruction sets and chosen at run time.
namespace carom {

/// A small system in columns, which are indexed by id and padded to whole vectors.
struct BallTable {
  static constexpr std::size_t capacity = 256;
  using Column = std::array<double, capacity>;

  /// The number of balls, with the padding.
  std::size_t size = 0;
  /// Copies of the flights. The padding's positions are NaN, which touch nothing.
  alignas(64) std::array<Column, 3> position;
  std::array<Column, 3> velocity;
  Column time;
  /// Each ball's prediction: its time, and a whole number that sorts as its rank does.
  Column next_time;
  Column next_order;
  /// The ball that it is to hit, or -1, and the prediction that takes its place if that ball turns away.
  Column next_partner;
  Column fallback_time;
  Column fallback_order;
  /// The contact distances, as a square matrix. Its diagonal is NaN.
  std::vector<double> contact;
  ImageWatch images;
  /// No ball has been faster than this along a periodic axis, in the `images`' rooms for each unit of time.
  double top_rate = 0;
  /// A length that exceeds the rounding of any position.
  double blur = 0;
};

/// A search for one ball's first contact with another.
struct ContactSearch {
  Index id;
  /// The kernel writes these. The partner is `look_again` if there is no contact in the time that it has looked ahead.
  Prediction first;
  /// It has seen no other contact before this time.
  double quiet_until;
};

struct AllPairsKernels {
  /// Carries out one or two searches, which look no further ahead than `until`.
  void (*find_contacts)(const BallTable& balls, std::span<ContactSearch> searches, double now, double until,
                        const EpochParameters& epoch);
  /// The same for an epoch that has sleepers.
  decltype(find_contacts) find_contacts_among_sleepers;
  /// Gives up every predicted hit on either of two balls.
  void (*spoil)(BallTable& balls, Index a, Index b);
  /// Returns the least `next_order` among the balls with the least `next_time`.
  double (*first_order)(const BallTable& balls);
};

/// The kernels for every instruction set that this processor has, the fastest first.
std::vector<AllPairsKernels> all_pairs_kernels(const BoxGeometry& geometry);

}  // namespace carom
