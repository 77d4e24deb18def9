#include "particles/state/captures.hpp"

namespace carom {

Captures::Entry* Captures::Row::in_rest(Index partner) const {
  if (!rest) return nullptr;
  const auto found = std::ranges::find(*rest, partner, &Entry::partner);
  return found != rest->end() ? &*found : nullptr;
}

void Captures::reset(std::size_t particles) {
  rows_.clear();
  rows_.resize(particles);
}

std::optional<BandId> Captures::find(Index a, Index b) const {
  const Index owner = owner_of(a, b);
  const Row& row = rows_[owner];
  if (const std::size_t place = row.place_of(a ^ b ^ owner); place < row.count) return row.bands[place];
  const Entry* const entry = row.in_rest(a ^ b ^ owner);
  return entry != nullptr ? std::optional(entry->band) : std::nullopt;
}

void Captures::put(Index a, Index b, BandId band) {
  const Index owner = owner_of(a, b);
  const Index partner = a ^ b ^ owner;
  Row& row = rows_[owner];
  if (const std::size_t place = row.place_of(partner); place < Row::capacity) {
    row.partners[place] = partner;
    row.bands[place] = band;
    row.count = std::max(row.count, static_cast<std::uint16_t>(place + 1));
  } else if (Entry* const entry = row.in_rest(partner)) {
    entry->band = band;
  } else {
    if (!row.rest) std::make_unique<std::vector<Entry>>().swap(row.rest);
    row.rest->push_back({partner, band});
  }
}

void Captures::erase(Index a, Index b) {
  const Index owner = owner_of(a, b);
  const Index partner = a ^ b ^ owner;
  Row& row = rows_[owner];
  const std::size_t place = row.place_of(partner);
  Entry* const entry = place < row.count ? nullptr : row.in_rest(partner);
  if (place == row.count && entry == nullptr) return;

  // The last pair of the list takes the place that has become free.
  Entry last{};
  if (row.rest && !row.rest->empty()) {
    last = row.rest->back();
    if (entry != nullptr) *entry = last;
    row.rest->pop_back();
    if (entry != nullptr) return;
  } else {
    --row.count;
    last = {row.partners[row.count], row.bands[row.count]};
  }
  row.partners[place] = last.partner;
  row.bands[place] = last.band;
}

void Captures::sorted(Index id, std::vector<Entry>& entries) const {
  entries.clear();
  for_owned(id, [&](const Entry& entry) { entries.push_back(entry); });
  std::ranges::sort(entries, {}, &Entry::partner);
}

}  // namespace carom
