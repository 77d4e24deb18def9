#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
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

  /// A list in a liquid of square wells spans two cache lines of slots, and one of bands.
  [[gnu::always_inline]] void prefetch() const {
    __builtin_prefetch(slots);
    __builtin_prefetch(slots + capacity - 1);
    __builtin_prefetch(bands + capacity / 2);
  }

  /// The place of a neighbour, or `size` for a particle that is none.
  [[nodiscard]] std::uint32_t place_of(Index other) const {
    // Comparing four at a time without a branch beats a search that stops at an unpredictable place. Compilers do not
    // find this form by themselves.
    using Four = std::int32_t __attribute__((vector_size(16)));
    Four from_end = static_cast<std::int32_t>(size) - Four{0, 1, 2, 3};
    Four found{};
    for (std::uint32_t first = 0; first < capacity; first += 4, from_end -= 4) {
      Four some;
      std::memcpy(&some, slots + first, sizeof(some));
      found |= (some == static_cast<std::int32_t>(other)) & from_end;
    }
    return size - static_cast<std::uint32_t>(found[0] | found[1] | found[2] | found[3]);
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
