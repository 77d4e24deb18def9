#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "collide/band.hpp"
#include "collide/flight.hpp"
#include "core/big_vector.hpp"
#include "particles/schedule/tiled/list_pool.hpp"

namespace carom {

/// One particle's neighbours, each with the Band that the pair is in. Up to its capacity, which is a whole number of
/// vectors, it is padded with the particle itself in the idle band.
struct BandList {
  Index* slots;
  BandId* bands;
  std::uint32_t size;
  std::uint32_t capacity;

  /// The place of a neighbour, or `size` for a particle that is none.
  [[nodiscard]] std::uint32_t place_of(Index other) const {
    // A sum without a branch is vectorised, and beats a search that stops at an unpredictable place.
    std::uint32_t from_end = 0;
    for (std::uint32_t first = 0; first < capacity; first += most_flight_lanes) {
#pragma GCC unroll 1  // A loop that has been unrolled is not vectorised.
      for (std::uint32_t place = first; place < first + most_flight_lanes; ++place)
        from_end += slots[place] == other ? size - place : 0;
    }
    return size - from_end;
  }
};

/// The neighbour lists of an epoch that has bands, in the place of those in the Slots. They repeat the State's
/// Captures at both ends of each pair, so that a prediction need not look any pair up.
class BandLists {
 public:
  /// One thread's place in the pools.
  struct Cursor {
    PoolOf<Index>::Cursor slots;
    PoolOf<BandId>::Cursor bands;
  };

  explicit BandLists(std::size_t particles) : slot_pool_(particles), band_pool_(particles) {}

  /// Invalidates every list and cursor, and makes room for so many lists.
  void clear(std::size_t lists);

  [[nodiscard]] const BandList& operator[](Index slot) const { return lists_[slot]; }

  /// Begins a particle's list, with all its `neighbours` in one band.
  void assign(Index slot, std::span<const Index> neighbours, BandId band, Cursor& cursor);
  void add(Index slot, Index neighbour, BandId band, Cursor& cursor);

  /// The pair must be in the lists.
  [[nodiscard]] BandId band_of(Index a, Index b) const { return lists_[a].bands[lists_[a].place_of(b)]; }
  void set_band(Index a, Index b, BandId band) {
    lists_[a].bands[lists_[a].place_of(b)] = band;
    lists_[b].bands[lists_[b].place_of(a)] = band;
  }

 private:
  BandList take(Index slot, std::size_t room, Cursor& cursor);

  BigVector<BandList> lists_;
  PoolOf<Index> slot_pool_;
  PoolOf<BandId> band_pool_;
};

}  // namespace carom
