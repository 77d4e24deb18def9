#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "particles/state/event.hpp"

namespace carom {

/// A priority queue for strict time order: a binary heap, ordered by time and then by rank. It holds exactly one
/// entry for each particle, which is moved when the particle predicts again, so no stale entries pile up.
class EventHeap {
 public:
  explicit EventHeap(std::size_t particles) : entries_(particles), places_(particles) {
    for (Index id = 0; id < particles; ++id) entries_[id] = {never, 0, id, look_again};
    std::iota(places_.begin(), places_.end(), Index{0});
  }

  [[nodiscard]] Index first_particle() const { return entries_.front().particle; }
  [[nodiscard]] Prediction first_event() const { return {entries_.front().time, entries_.front().partner}; }

  void update(Index id, const Prediction& prediction) {
    const Entry entry{prediction.time, rank_of(id, prediction.partner), id, prediction.partner};
    std::size_t place = places_[id];
    while (place > 0 && entry.precedes(entries_[(place - 1) / 2])) {
      put(entries_[(place - 1) / 2], place);
      place = (place - 1) / 2;
    }
    for (std::size_t child = 2 * place + 1; child < entries_.size(); child = 2 * place + 1) {
      if (child + 1 < entries_.size() && entries_[child + 1].precedes(entries_[child])) ++child;
      if (!entries_[child].precedes(entry)) break;
      put(entries_[child], place);
      place = child;
    }
    put(entry, place);
  }

 private:
  struct Entry {
    double time;
    std::uint64_t rank;
    Index particle;
    Partner partner;

    [[nodiscard]] bool precedes(const Entry& other) const {
      return time < other.time || (time == other.time && rank < other.rank);
    }
  };

  void put(const Entry& entry, std::size_t place) {
    places_[entry.particle] = static_cast<Index>(place);
    entries_[place] = entry;
  }

  std::vector<Entry> entries_;
  std::vector<Index> places_;
};

}  // namespace carom
