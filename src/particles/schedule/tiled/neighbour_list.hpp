#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "particles/schedule/tiled/list_pool.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// Neighbours are scanned in rows of this many. A row is padded with the particle itself.
inline constexpr std::uint32_t row_length = 16;

/// The neighbours of the particle in the slot `own`. Most lie close to it in memory, so one row of them is kept here
/// in half the space, and only the rest in a ListPool.
struct NeighbourList {
  /// Whole rows of the neighbours that `offsets` cannot hold, or null. The first element is no neighbour, but the
  /// number of elements in use.
  Index* rest;
  /// Each is a neighbour's slot less the particle's own.
  std::array<std::int16_t, row_length> offsets;

  /// `found` must be followed by `row_length` elements that may be overwritten.
  void assign(Index own, std::span<Index> found, ListPool& pool, ListPool::Cursor& cursor) {
    // A whole row is converted, since a length that varies would cost a mispredicted branch.
    const Index* const row = found.data();
    std::fill_n(found.data() + found.size(), row_length, own);
    Index lost_bits = 0;
    for (std::uint32_t place = 0; place < row_length; ++place) {
      offsets[place] = static_cast<std::int16_t>(row[place] - own);
      lost_bits |= bits_beyond_offset(own, row[place]);
    }
    rest = nullptr;
    if (lost_bits != 0) {
      offsets = {};
      for (const Index neighbour : found) add(own, neighbour, pool, cursor);
    } else if (found.size() > row_length) {
      add_to_rest(own, found.subspan(row_length), pool, cursor);
    }
  }

  void add(Index own, Index neighbour, ListPool& pool, ListPool::Cursor& cursor) {
    if (offsets.back() != 0 || bits_beyond_offset(own, neighbour) != 0) {
      add_to_rest(own, {&neighbour, 1}, pool, cursor);
      return;
    }
    offsets[row_length - count_of(0)] = static_cast<std::int16_t>(neighbour - own);
  }

  [[nodiscard]] bool contains(Index own, Index other) const {
    return (bits_beyond_offset(own, other) == 0 && count_of(static_cast<std::int16_t>(other - own)) > 0) ||
           (rest != nullptr && std::find(rest + 1, rest + rest[0], other) != rest + rest[0]);
  }

 private:
  static Index bits_beyond_offset(Index own, Index other) { return (other - own + 0x8000U) >> 16U; }

  [[nodiscard]] std::uint16_t count_of(std::int16_t wanted) const {
    std::uint16_t count = 0;
#pragma GCC unroll 1  // A loop that has been unrolled is not vectorised.
    for (const std::int16_t offset : offsets) count += offset == wanted ? 1 : 0;
    return count;
  }

  void add_to_rest(Index own, std::span<const Index> neighbours, ListPool& pool, ListPool::Cursor& cursor);
};

}  // namespace carom
