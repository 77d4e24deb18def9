#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "numerics/distribution.hpp"
#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// Gives the radii of a species, whose key `radius` is one number, a distribution or a file. Each particle draws from a
/// random stream of its own, so a larger count leaves the radii of the earlier particles as they were.
class SizeReader {
 public:
  /// The path of a file must have been resolved. Throws InputError.
  SizeReader(const Setting& radius, const StartRecipe& recipe, std::size_t species);

  [[nodiscard]] bool varies() const { return distribution_ || !listed_.empty(); }
  /// The radii of the file, if there is one.
  [[nodiscard]] std::span<const double> listed() const { return listed_; }
  /// Refuses a file that does not have one radius for each of so many particles.
  void require_count(std::size_t count) const;

  /// Throws InputError if the drawn radius is outside the range that Carom can compute with.
  [[nodiscard]] double radius_of(std::size_t particle) const;

 private:
  Setting radius_;
  std::uint64_t seed_ = 0;
  std::size_t species_;
  std::optional<Distribution> distribution_;
  std::vector<double> listed_;
};

}  // namespace carom
