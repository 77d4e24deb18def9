#pragma once

#include <cstdint>
#include <string_view>

#include "core/random.hpp"
#include "numerics/distribution.hpp"

namespace carom {

/// Evenly spaced values, or values in even ratios, with both ends.
struct Spacing {
  double from = 0;
  double to = 0;
  std::uint64_t count = 1;
  bool is_logarithmic = false;

  [[nodiscard]] double at(std::uint64_t index) const;
};

/// Under 2^53, so that it survives as a real number. It does not depend on how many replicas there are.
std::uint64_t member_seed(std::uint64_t scenario_seed, std::uint64_t point, std::uint64_t replica);

/// Each key has its own stream, so one more random key leaves the others' draws as they were.
RandomStream draw_stream(std::uint64_t member_seed, std::string_view key);

}  // namespace carom
