#include "particles/schedule/tiled/neighbour_list.hpp"

#include <bit>

namespace carom {
namespace {

/// The room for `size` elements. Long lists get more to spare, so that appending takes constant time.
std::size_t list_capacity(std::size_t size) {
  const std::size_t unit = std::max<std::size_t>(std::bit_floor(size) / 8, row_length);
  return (size + unit - 1) & ~(unit - 1);
}

}  // namespace

void NeighbourList::add_to_rest(Index own, std::span<const Index> neighbours, ListPool& pool,
                                ListPool::Cursor& cursor) {
  const std::size_t old_size = rest == nullptr ? 1 : rest[0];
  const std::size_t size = old_size + neighbours.size();
  if (rest == nullptr || size > list_capacity(old_size)) {
    const std::size_t capacity = list_capacity(size);
    Index* const longer = pool.take(capacity, cursor);
    for (std::size_t first = 0; first < capacity; first += row_length) std::fill_n(longer + first, row_length, own);
    if (rest != nullptr) std::copy_n(rest, old_size, longer);
    rest = longer;
  }
  std::ranges::copy(neighbours, rest + old_size);
  rest[0] = static_cast<Index>(size);
}

}  // namespace carom
