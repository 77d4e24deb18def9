#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "collide/flight.hpp"

// The contact times of many pairs at once, compiled for several instruction sets and chosen at run time.
namespace carom {

inline constexpr std::size_t pair_padding = 8;

/// Pairs of flights, by columns.
struct Pairs {
  static constexpr std::size_t capacity = 128;

  /// Each points at the position of a Flight, or of a record as long that begins with the same three members.
  std::array<const double*, capacity + pair_padding> own{};
  std::array<const double*, capacity + pair_padding> other{};
  /// The other's image is the nearest at this time.
  alignas(64) std::array<double, capacity> from{};
  alignas(64) std::array<double, capacity> contact_distance{};
  /// The result.
  alignas(64) std::array<double, capacity> time{};
  std::size_t count = 0;

  void set(std::size_t index, const Vec3& own_position, const Vec3& other_position, double since, double distance) {
    own[index] = own_position.data();
    other[index] = other_position.data();
    from[index] = since;
    contact_distance[index] = distance;
  }

  /// Ends the list. The lanes that are left over get a flight that no thread writes.
  void close(std::size_t pairs) {
    static constexpr Flight idle{};
    count = pairs;
    for (std::size_t k = 0; k < pair_padding; ++k) own[count + k] = other[count + k] = idle.position.data();
  }
};

struct PairKernel {
  std::string_view target;
  /// Gives each pair its RelativeMotion::contact_time, bit for bit, with the image moved by `image_offset` periods.
  void (*time_pairs)(Pairs& pairs, const Vec3& image_offset, const Space& space);
};

/// For every instruction set that this processor has, the fastest first.
std::vector<PairKernel> pair_kernels(const Space& space);

}  // namespace carom
