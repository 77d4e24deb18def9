#include "particles/schedule/tiled/band_lists.hpp"

#include <algorithm>

#include "collide/band_table.hpp"

namespace carom {

void BandLists::clear(std::size_t lists) {
  lists_.resize(lists);
  slot_pool_.clear();
  band_pool_.clear();
}

BandList BandLists::take(Index slot, std::size_t room, Cursor& cursor) {
  const std::size_t capacity = (room / most_flight_lanes + 1) * most_flight_lanes;
  const BandList list{slot_pool_.take(capacity, cursor.slots), band_pool_.take(capacity, cursor.bands), 0,
                      static_cast<std::uint32_t>(capacity)};
  std::fill_n(list.slots, capacity, slot);
  std::fill_n(list.bands, capacity, BandTable::idle);
  return list;
}

void BandLists::assign(Index slot, std::span<const Index> neighbours, BandId band, Cursor& cursor) {
  BandList& list = lists_[slot] = take(slot, neighbours.size(), cursor);
  std::ranges::copy(neighbours, list.slots);
  std::fill_n(list.bands, neighbours.size(), band);
  list.size = static_cast<std::uint32_t>(neighbours.size());
}

void BandLists::add(Index slot, Index neighbour, BandId band, Cursor& cursor) {
  BandList& list = lists_[slot];
  if (list.size == list.capacity) {
    BandList longer = take(slot, list.size + list.size / 8, cursor);
    std::copy_n(list.slots, list.size, longer.slots);
    std::copy_n(list.bands, list.size, longer.bands);
    longer.size = list.size;
    list = longer;
  }
  list.slots[list.size] = neighbour;
  list.bands[list.size++] = band;
}

}  // namespace carom
