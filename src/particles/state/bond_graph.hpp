#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "carom/particles/system.hpp"

namespace carom {

/// The particles that each particle is bonded to. It takes no memory if there are no bonds.
class BondGraph {
 public:
  /// The bonds must name particles below that count.
  BondGraph(std::span<const Bond> bonds, std::size_t particles);

  [[nodiscard]] std::span<const std::uint32_t> of(std::size_t id) const {
    if (starts_.empty()) return {};
    return std::span(partners_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }

  /// A particle of a molecule, and the bonded one by which a walk has reached it. The first has reached itself.
  struct Link {
    std::uint32_t id;
    std::uint32_t from;
  };

  /// Walks through every molecule of two or more particles, one after the other, from its lowest id.
  [[nodiscard]] std::vector<Link> walk() const;

 private:
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> partners_;
};

}  // namespace carom
