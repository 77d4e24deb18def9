#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "collide/flight.hpp"

// Contact times for many pairs at once, compiled for several instruction sets and chosen at run time.
namespace carom {

/// Pairs of flights whose contact times are wanted. Each quantity is a column, so that a kernel can load it for a whole
/// vector of pairs at once.
struct PairBatch {
  static constexpr std::size_t capacity = 128;

  /// Each points to a Flight, or to a record of the same size that begins with a position, a velocity and a time too.
  std::array<const void*, capacity + most_flight_lanes> own{};
  std::array<const void*, capacity + most_flight_lanes> other{};
  /// The time at which the nearest periodic image of the other particle is chosen.
  alignas(64) std::array<double, capacity> from{};
  alignas(64) std::array<double, capacity> contact_distance{};
  /// The kernel writes the contact times here.
  alignas(64) std::array<double, capacity> time{};

  void set(std::size_t index, const void* own_flight, const void* other_flight, double since, double distance) {
    own[index] = own_flight;
    other[index] = other_flight;
    from[index] = since;
    contact_distance[index] = distance;
  }
};

/// The code that works out contact times for a batch of pairs, compiled for one instruction set.
struct ContactKernel {
  /// The name of the instruction set, such as "AVX2".
  std::string_view target;
  /// Gives each pair its PairMotion::contact_time, with the nearest image.
  void (*time_pairs)(PairBatch& pairs, std::size_t count, const EpochParameters& epoch);
};

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<ContactKernel> contact_kernels(int dimensions);

}  // namespace carom
