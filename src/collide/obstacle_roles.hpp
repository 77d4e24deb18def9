#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "carom/particles/obstacle.hpp"

namespace carom {

/// Stands for a species that no list names. Only the obstacles that act on all species act on it.
inline constexpr std::int32_t unlisted_species = -1;

/// Finds the ObstacleRole of an obstacle.
class ObstacleRoles {
 public:
  explicit ObstacleRoles(std::vector<ObstacleRole> roles) : roles_(std::move(roles)) {
    std::ranges::sort(roles_, {}, &ObstacleRole::first);
  }

  [[nodiscard]] const ObstacleRole& of(std::size_t obstacle) const {
    const auto role =
        std::ranges::upper_bound(roles_, obstacle, {}, [](const ObstacleRole& own) { return own.first + own.count; });
    return role != roles_.end() && role->first <= obstacle ? *role : plain_;
  }

  [[nodiscard]] bool acts_on(std::size_t obstacle, std::int32_t species) const {
    const ObstacleRole& role = of(obstacle);
    return role.active && (role.species.empty() || std::ranges::find(role.species, species) != role.species.end());
  }

 private:
  std::vector<ObstacleRole> roles_;
  ObstacleRole plain_;
};

}  // namespace carom
