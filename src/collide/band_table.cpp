#include "collide/band_table.hpp"

#include <fmt/format.h>

#include "carom/core/error.hpp"

namespace carom {

Potentials::Potentials(const Conditions& conditions) : usual(conditions.collisions.steps) {
  for (const auto& [first, second, material] : conditions.materials.pairs) {
    if (material.steps) by_species[std::minmax(first, second)] = *material.steps;
  }
}

const std::vector<Step>& Potentials::between(std::int32_t a, std::int32_t b) const {
  const auto own = by_species.find(std::minmax(a, b));
  return own != by_species.end() ? own->second : usual;
}

bool has_steps(const Conditions& conditions) {
  const auto has_own = [](const PairMaterial& pair) { return pair.material.steps && !pair.material.steps->empty(); };
  return !conditions.collisions.steps.empty() || std::ranges::any_of(conditions.materials.pairs, has_own);
}

void LargestRadii::add(std::int32_t species, double radius, std::size_t count) {
  const auto place = static_cast<std::size_t>(std::min(species, ContactTable::most_species));
  if (place >= by_species.size()) by_species.resize(place + 1);
  auto& [largest, second] = by_species[place];
  for (std::size_t ball = 0; ball < std::min<std::size_t>(count, 2); ++ball) {
    second = std::max(second, std::min(largest, radius));
    largest = std::max(largest, radius);
  }
}

void LargestRadii::add(std::span<const ParticleSource> sources) {
  for (const ParticleSource& source : sources) {
    if (source.rate > 0 && !source.radii.empty()) add(source.species, std::ranges::max(source.radii), 2);
  }
}

BandTable::BandTable(Potentials potentials, const ContactTable& contacts, std::span<const Bond> bonds)
    : potentials_(std::move(potentials)), bands_(1), species_(contacts.species()) {
  for (const auto& [pair, steps] : potentials_.by_species) species_ = std::max(species_, pair.second + 1);
  // Most pairs of species share the usual steps and an additive contact distance, and so share their bands.
  std::map<std::pair<const std::vector<Step>*, double>, BandId> made;
  made[{&potentials_.usual, 1}] = append_potential(potentials_.usual, 1);
  for (std::int32_t a = 0; a < species_; ++a) {
    for (std::int32_t b = 0; b < species_; ++b) {
      const std::vector<Step>& steps = potentials_.between(a, b);
      const auto [entry, is_new] = made.try_emplace({&steps, contacts.factor(a, b)});
      if (is_new) entry->second = append_potential(steps, contacts.factor(a, b));
      outside_.push_back(entry->second);
    }
  }
  for (const Bond& bond : bonds) {
    const auto [entry, is_new] = bonds_.try_emplace({bond.shortest, bond.longest});
    if (is_new) entry->second = append({.inner = -bond.shortest, .outer = -bond.longest});
  }
}

BandId BandTable::append(const Band& band) {
  if (bands_.size() == most_bands) {
    throw InputError(fmt::format(
        "the steps of all pairs of species and the different lengths of bonds come to over {}; use fewer", most_bands));
  }
  bands_.push_back(band);
  return static_cast<BandId>(bands_.size() - 1);
}

BandId BandTable::append_potential(const std::vector<Step>& steps, double contact_factor) {
  const auto first = static_cast<BandId>(bands_.size());
  Band band;
  for (const Step& step : steps) {
    band.inner = step.range * contact_factor;
    append(band);
    band = {.outer = band.inner, .energy = step.energy, .depth = static_cast<BandId>(band.depth + 1)};
  }
  band.inner = contact_factor;
  band.reaches_core = true;
  append(band);
  has_steps_ = has_steps_ || !steps.empty();
  reach_ = std::max(reach_, bands_[first].inner);
  return first;
}

BandId BandTable::at_distance(std::int32_t a, std::int32_t b, double squared_distance, double radii) const {
  // Without this allowance, rounding would scatter the pairs of a lattice over both sides of a step that they lie on.
  const double unit = radii * (1 - 1e-9);
  BandId band = outside(a, b);
  while (!bands_[band].reaches_core && squared_distance < (bands_[band].inner * unit) * (bands_[band].inner * unit))
    ++band;
  return band;
}

LongestRange BandTable::longest_range(const LargestRadii& radii) const {
  LongestRange longest;
  for (std::int32_t a = 0; a < std::ssize(radii.by_species); ++a) {
    for (std::int32_t b = a; b < std::ssize(radii.by_species); ++b) {
      const double own = radii.by_species[a][0];
      const double other = radii.by_species[b][a == b ? 1 : 0];
      const double distance = own > 0 && other > 0 ? (own + other) * bands_[outside(a, b)].inner : 0;
      if (distance > longest.distance) longest = {distance, a, b};
    }
  }
  return longest;
}

}  // namespace carom
