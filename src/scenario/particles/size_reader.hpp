#pragma once

#include <cstdint>
#include <optional>

#include "numerics/distribution.hpp"
#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// Gives the radii of a species, whose key `radius` is either one number or a distribution. Each particle draws from a
/// random stream of its own, so a larger count leaves the radii of the earlier particles as they were.
class SizeReader {
 public:
  /// Throws InputError.
  SizeReader(const Setting& radius, const StartRecipe& recipe, std::size_t species);

  [[nodiscard]] bool varies() const { return distribution_.has_value(); }

  /// Throws InputError if the drawn radius is outside the range that Carom can compute with.
  [[nodiscard]] double radius_of(std::size_t particle) const;

 private:
  Setting radius_;
  std::uint64_t seed_ = 0;
  std::size_t species_;
  std::optional<Distribution> distribution_;
};

}  // namespace carom
