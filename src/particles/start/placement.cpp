#include "particles/start/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

#include "carom/core/error.hpp"
#include "core/random.hpp"
#include "particles/geometry.hpp"
#include "particles/overlap_grid.hpp"
#include "particles/start/lattice.hpp"
#include "particles/start/site_domain.hpp"

namespace carom {
namespace {

/// The species that are placed together, because they share a region and a method. The largest comes first.
using Group = std::vector<std::size_t>;

/// One attempt at placing every species.
class Placer {
 public:
  Placer(const ParticleSystem& given, const std::vector<SpeciesRecipe>& species, std::uint64_t seed, int attempt)
      : box_(given.box), species_(species), seed_(seed), attempt_(attempt), positions_(species.size()) {
    std::size_t total = given.particles.size();
    double largest = 0;
    for (const Particle& particle : given.particles) largest = std::max(largest, particle.radius);
    for (const SpeciesRecipe& kind : species) {
      total += kind.count;
      if (kind.count > 0) largest = std::max(largest, kind.radius);
    }
    grid_.emplace(space_of(box_), total, largest);
    for (const Particle& particle : given.particles) grid_->add(particle.position, particle.radius, 0);
  }

  /// Returns the species that found no room, if any.
  std::optional<std::size_t> place(const Group& group, Placement placement) {
    if (placement == Placement::lattice) {
      if (place_on_lattice(group)) return std::nullopt;
      if (species_[group.front()].cells || group.size() == 1) return group.front();
    }
    // Balls that are too unequal for one lattice get one each.
    for (const std::size_t index : group) {
      if (!(placement == Placement::lattice ? place_on_lattice({index}) : place_at_random(index))) return index;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t placed(std::size_t index) const { return positions_[index].size(); }
  std::vector<std::vector<Vec3>> take_positions() { return std::move(positions_); }

 private:
  void put(std::size_t index, const Vec3& position) {
    positions_[index].push_back(position);
    grid_->add(position, species_[index].radius, 0);
  }

  [[nodiscard]] bool is_free(const SiteDomain& domain, const Vec3& position, double radius) const {
    return domain.contains(position) && !grid_->find_overlap(position, radius);
  }

  /// Random sequential addition. The budget runs out a little below the density where that saturates.
  bool place_at_random(std::size_t index) {
    const SpeciesRecipe& kind = species_[index];
    const SiteDomain domain(box_, kind.region, kind.radius);
    constexpr std::size_t tries_for_one = 200'000;
    std::size_t budget = tries_for_one;
    for (std::size_t member = 0; member < kind.count; ++member) {
      RandomStream random(seed_, Purpose::position, member, index << 8U | static_cast<std::size_t>(attempt_));
      budget = std::min(budget + (kind.count > 100'000 ? 200 : 2000), 10 * tries_for_one);
      Vec3 position{};
      do {
        if (budget-- == 0) return false;
        for (int axis = 0; axis < box_.dimensions; ++axis) {
          position[axis] = domain.low[axis] + random.uniform() * (domain.high[axis] - domain.low[axis]);
        }
      } while (!is_free(domain, position, kind.radius));
      put(index, position);
    }
    return true;
  }

  /// At least `count` free sites for balls of the kind's size, or none. Where a round region or other particles rule
  /// sites out, the lattice is made finer.
  [[nodiscard]] std::vector<Vec3> free_sites(const SpeciesRecipe& kind, std::size_t count) const {
    const SiteDomain domain(box_, kind.region, kind.radius);
    const double diameter = 2 * kind.radius;
    const double least_spacing = diameter * (1 - overlap_tolerance / 2);
    for (auto wanted = static_cast<std::int64_t>(count); wanted < 64 * static_cast<std::int64_t>(count) + 4096;) {
      Lattice lattice =
          kind.cells ? Lattice::perfect(domain, *kind.cells) : Lattice::fitted(domain, wanted, least_spacing);
      if (lattice.spacing() < least_spacing) break;
      lattice.relax(diameter);
      std::vector<Vec3> sites = lattice.sites();
      std::erase_if(sites, [&](const Vec3& site) { return !is_free(domain, site, kind.radius); });
      if (sites.size() >= count) return sites;
      if (kind.cells) break;
      wanted = lattice.site_count() + static_cast<std::int64_t>(count - sites.size() + 1) / 2;
    }
    return {};
  }

  /// Species and vacancies are spread over the sites at random; each species keeps the sites' order.
  bool place_on_lattice(const Group& group) {
    std::vector<std::size_t> left;
    for (const std::size_t index : group) left.push_back(species_[index].count);
    const std::vector<Vec3> sites = free_sites(species_[group.front()], std::reduce(left.begin(), left.end()));
    RandomStream random(seed_, Purpose::lattice_site, group.front());
    for (std::size_t site = 0; site < sites.size(); ++site) {
      std::size_t draw = random.below(sites.size() - site);
      std::size_t member = 0;
      for (; member < group.size() && draw >= left[member]; ++member) draw -= left[member];
      if (member == group.size()) continue;
      --left[member];
      put(group[member], sites[site]);
    }
    return !sites.empty();
  }

  const Box& box_;
  const std::vector<SpeciesRecipe>& species_;
  std::uint64_t seed_;
  int attempt_;
  std::optional<OverlapGrid> grid_;
  std::vector<std::vector<Vec3>> positions_;
};

/// Perfect lattices, which cannot give way, come first; then the largest balls.
std::vector<Group> group_species(const std::vector<SpeciesRecipe>& species) {
  std::vector<std::size_t> order(species.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
    return std::pair(species[index].cells.has_value(), species[index].radius);
  });
  std::vector<Group> groups;
  for (const std::size_t index : order) {
    const SpeciesRecipe& kind = species[index];
    if (kind.count == 0) continue;
    const auto group = std::ranges::find_if(groups, [&](const Group& candidate) {
      const SpeciesRecipe& first = species[candidate.front()];
      return first.region == kind.region && first.placement == kind.placement && first.cells == kind.cells;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(index);
  }
  return groups;
}

double packing_fraction(const Group& group, const std::vector<SpeciesRecipe>& species, const Box& box) {
  double filled = 0;
  for (const std::size_t index : group) {
    filled += static_cast<double>(species[index].count) * ball_volume(species[index].radius, box.dimensions);
  }
  return filled / SiteDomain(box, species[group.front()].region, species[group.front()].radius).volume;
}

/// Where random sequential addition of equal balls saturates, and where they are close packed.
double random_limit(int dimensions) { return dimensions == 2 ? 0.547 : 0.384; }
double close_packing(int dimensions) { return dimensions == 2 ? 0.9069 : 0.7405; }

[[noreturn]] void refuse(const SpeciesRecipe& kind, Placement placement, double fraction, const Box& box,
                         const std::string& detail) {
  const int dimensions = box.dimensions;
  const std::string advice =
      placement == Placement::random
          ? fmt::format(R"(Random placement stops short of {}; use placement = "lattice", )", random_limit(dimensions))
          : fmt::format(
                "A lattice of equal balls reaches at most {}, and less beside walls or if the count does not suit "
                "the box; use ",
                close_packing(dimensions));
  throw InputError(fmt::format(
      "{}: {} balls of radius {} do not fit in the {} at a packing fraction of {:.4g}{}. {}fewer or smaller balls, or "
      "more room",
      kind.origin, kind.count, kind.radius, std::holds_alternative<std::monostate>(kind.region) ? "box" : "region",
      fraction, detail, advice));
}

/// Refuses what no amount of trying would place.
void check_feasible(const Group& group, const std::vector<SpeciesRecipe>& species, const Box& box) {
  const SpeciesRecipe& largest = species[group.front()];
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (2 * largest.radius <= box.size[axis]) continue;
    throw InputError(
        fmt::format("{}: the diameter {} exceeds the box's side of {} along {}; use a smaller radius or a larger box",
                    largest.origin, 2 * largest.radius, box.size[axis], axis_names[axis]));
  }
  if (SiteDomain(box, largest.region, largest.radius).is_empty) {
    throw InputError(
        fmt::format("{}: the region lies outside the box; use coordinates from 0 to the box's size", largest.origin));
  }
  const double fraction = packing_fraction(group, species, box);
  const bool saturates = largest.placement == Placement::random && group.size() == 1 && largest.count > 1000 &&
                         fraction > random_limit(box.dimensions);
  if (fraction > 1 || saturates) refuse(largest, largest.placement, fraction, box, "");
}

Placement first_method(const Group& group, const std::vector<SpeciesRecipe>& species, const Box& box) {
  if (const Placement asked = species[group.front()].placement; asked != Placement::automatic) return asked;
  const bool dilute = packing_fraction(group, species, box) < (box.dimensions == 2 ? 0.41 : 0.21);
  return dilute ? Placement::random : Placement::lattice;
}

}  // namespace

std::vector<std::vector<Vec3>> place_species(const ParticleSystem& given, const std::vector<SpeciesRecipe>& species,
                                             std::uint64_t seed) {
  const Box& box = given.box;
  const std::vector<Group> groups = group_species(species);
  std::size_t total = 0;
  for (const SpeciesRecipe& kind : species) total += kind.count;

  // "auto" is random while that is quick, and takes the other method after a failure. A few balls at random can also
  // block each other by bad luck, so they get several attempts.
  std::vector<Placement> methods;
  for (const Group& group : groups) {
    check_feasible(group, species, box);
    methods.push_back(first_method(group, species, box));
  }
  std::vector<int> failures(groups.size());
  const int random_attempts = total < 100 ? 20 : 1;

  for (int attempt = 0;; ++attempt) {
    Placer placer(given, species, seed, attempt);
    std::size_t at = 0;
    std::optional<std::size_t> failed;
    while (at < groups.size() && !(failed = placer.place(groups[at], methods[at]))) ++at;
    if (!failed) return placer.take_positions();

    const SpeciesRecipe& kind = species[*failed];
    const double fraction = packing_fraction(groups[at], species, box);
    const bool random = methods[at] == Placement::random;
    const bool automatic = kind.placement == Placement::automatic;
    const bool hopeless_at_random = groups[at].size() == 1 && total > 1000 && fraction > random_limit(box.dimensions);
    ++failures[at];
    if (automatic && failures[at] == 1 && !hopeless_at_random) {
      methods[at] = random ? Placement::lattice : Placement::random;
    } else if (!random || failures[at] >= random_attempts) {
      const bool only_random = random && !automatic;
      refuse(kind, kind.placement, fraction, box,
             only_random ? fmt::format(": {} found room", placer.placed(*failed)) : "");
    }
  }
}

}  // namespace carom
