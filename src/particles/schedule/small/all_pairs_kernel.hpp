#pragma once

#include <array>
#include <cstddef>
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
  /// The contact distances, as a square matrix. Its diagonal is NaN.
  std::vector<double> contact;
  ImageWatch images;
};

struct AllPairsKernels {
  /// Finds a ball's first contact with another. The partner is `look_again` if other images must be tried before then.
  Prediction (*first_contact)(const BallTable& balls, Index id, double now, const EpochParameters& epoch);
  /// Returns the least `next_order` among the balls with the least `next_time`.
  double (*first_order)(const BallTable& balls);
};

/// The kernels for every instruction set that this processor has, the fastest first.
std::vector<AllPairsKernels> all_pairs_kernels(const BoxGeometry& geometry);

}  // namespace carom
