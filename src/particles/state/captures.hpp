#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "collide/band.hpp"
#include "core/big_vector.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// The Band of every pair that is bonded or inside a step, by the particles' ids.
///
/// Each pair is kept by one of its two particles, its owner. An event holds both particles, so threads that carry out
/// different events never touch the same list, and sorting the flights in memory changes nothing here. The order within
/// a list depends on the events that were undone, so no result may depend on it.
class Captures {
 public:
  struct Entry {
    Index partner;
    BandId band;
  };

  /// Every particle owns about half of its pairs, whatever its id.
  static Index owner_of(Index a, Index b) { return (a ^ b) % 2 == 0 ? std::min(a, b) : std::max(a, b); }

  /// The number of particles, which is zero while the captures have to be found anew.
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// Forgets all pairs.
  void reset(std::size_t particles = 0);

  [[nodiscard]] std::optional<BandId> find(Index a, Index b) const;
  void put(Index a, Index b, BandId band);
  void erase(Index a, Index b);

  /// Calls `visit(entry)` for each pair that the particle owns.
  template <class Visit>
  void for_owned(Index id, const Visit& visit) const {
    const Row& row = rows_[id];
    for (std::size_t place = 0; place < row.count; ++place) visit(Entry{row.partners[place], row.bands[place]});
    if (row.rest) std::ranges::for_each(*row.rest, visit);
  }

  /// The same pairs, in the order of their partners.
  void sorted(Index id, std::vector<Entry>& entries) const;

  [[gnu::always_inline]] void prefetch(Index owner) const { __builtin_prefetch(&rows_[owner]); }

 private:
  /// A vector on the heap that is copied with its owner, and takes only the room of a pointer.
  struct Rest : std::unique_ptr<std::vector<Entry>> {
    Rest() = default;
    Rest(const Rest& other) : unique_ptr(other ? std::make_unique<std::vector<Entry>>(*other) : nullptr) {}
    Rest(Rest&& other) noexcept = default;
    Rest& operator=(Rest other) noexcept {
      swap(other);
      return *this;
    }
    ~Rest() = default;
  };

  /// One cache line holds the pairs of a particle in a liquid of square wells. Only a full row has a `rest`.
  struct alignas(64) Row {
    static constexpr std::size_t capacity = 9;

    std::array<Index, capacity> partners{};
    std::array<BandId, capacity> bands{};
    std::uint16_t count = 0;
    Rest rest;

    /// The partner's place in `partners`, or `count` if it has none there.
    [[nodiscard]] std::size_t place_of(Index partner) const {
      return static_cast<std::size_t>(std::find(partners.data(), partners.data() + count, partner) - partners.data());
    }
    [[nodiscard]] Entry* in_rest(Index partner) const;
  };

  BigVector<Row> rows_;
};

}  // namespace carom
