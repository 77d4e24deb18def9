#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "carom/particles/system.hpp"
#include "core/archive.hpp"

namespace carom {

/// The mean radius of each species, for scaling its contact distances. It is empty if the system has no Contact.
std::vector<double> mean_radii_of(const ParticleSystem& system);

/// Contact distances for non-additive mixtures. Two particles touch at the sum of their radii times a factor that
/// depends on their two species. The table holds factors and not distances, so that contact distances follow growth and
/// distributions of size. It is empty where all sizes are additive.
class ContactTable {
 public:
  /// Species beyond this cannot have a Contact.
  static constexpr std::int32_t most_species = 1024;

  ContactTable() = default;
  explicit ContactTable(const ParticleSystem& system);

  [[nodiscard]] bool is_additive() const { return factors_.empty(); }

  [[nodiscard]] double factor(std::int32_t a, std::int32_t b) const {
    return a < species_ && b < species_ ? factors_[a * species_ + b] : 1;
  }

  /// All pairs that have a factor of their own are of species below this.
  [[nodiscard]] std::int32_t species() const { return species_; }

  /// No pair has a larger factor than this, which is at least 1.
  [[nodiscard]] double largest_factor() const { return largest_factor_; }

  void transfer(Archive& archive) { archive(species_, factors_, largest_factor_); }

 private:
  std::int32_t species_ = 0;
  std::vector<double> factors_;
  double largest_factor_ = 1;
};

}  // namespace carom
