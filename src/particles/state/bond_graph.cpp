#include "particles/state/bond_graph.hpp"

#include <numeric>

namespace carom {

BondGraph::BondGraph(std::span<const Bond> bonds, std::size_t particles)
    : starts_(bonds.empty() ? 0 : particles + 1), partners_(2 * bonds.size()) {
  for (const Bond& bond : bonds) {
    ++starts_[bond.first];
    ++starts_[bond.second];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const Bond& bond : bonds) {
    partners_[--starts_[bond.first]] = static_cast<std::uint32_t>(bond.second);
    partners_[--starts_[bond.second]] = static_cast<std::uint32_t>(bond.first);
  }
}

std::vector<BondGraph::Link> BondGraph::walk() const {
  std::vector<Link> links;
  std::vector<bool> is_reached(starts_.size());
  for (std::uint32_t first = 0; first + 1 < starts_.size(); ++first) {
    if (is_reached[first] || of(first).empty()) continue;
    is_reached[first] = true;
    links.push_back({first, first});
    for (std::size_t next = links.size() - 1; next < links.size(); ++next) {
      const std::uint32_t id = links[next].id;
      for (const std::uint32_t partner : of(id)) {
        if (!is_reached[partner]) links.push_back({partner, id});
        is_reached[partner] = true;
      }
    }
  }
  return links;
}

}  // namespace carom
