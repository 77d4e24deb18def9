#include "particles/start/chain_placement.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "collide/heat_bath.hpp"
#include "particles/start/site_domain.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/overlap_grid.hpp"

namespace carom {
namespace {

/// The shortest bond that a walk lays. Beads that are next but one must not overlap, so far shorter ones seldom fit.
double shortest_step(const Chain& chain, double diameter) {
  const double play = chain.longest - chain.shortest;
  return std::clamp(0.9 * diameter, chain.shortest + play / 100, chain.longest - play / 100);
}

/// The beads that have been laid so far, of which the latest can be taken back.
class ChainWalk {
 public:
  ChainWalk(const ChainRoom& room, double scale, RandomStream random)
      : room_(room),
        chain_(room.kind.chain.value()),
        scale_(scale),
        random_(random),
        grid_(room.geometry, 2 * room.kind.count, scale * room.kind.radius) {}

  /// Tries to lay the next bead.
  bool advance() {
    const std::size_t bead = positions.size();
    const bool begins = bead % chain_.length == 0;
    const double radius = room_.kind.radius_of(bead);
    const SiteDomain domain(room_.box, room_.kind.region, radius);
    for (int tries = begins ? 2000 : 200; tries > 0; --tries) {
      const Vec3 position = begins ? domain.draw(random_) : step_from(positions.back(), radius);
      if (!lies_in(domain, position) || meets_bead(position, scale_ * radius, begins) || !room_.is_free(position, bead))
        continue;
      grid_.add(position, scale_ * radius, room_.species, static_cast<std::uint32_t>(is_there_.size()));
      numbers_.push_back(static_cast<std::uint32_t>(is_there_.size()));
      is_there_.push_back(true);
      positions.push_back(position);
      return true;
    }
    return false;
  }

  /// Takes back so many beads, but none of an earlier chain.
  void retreat(std::size_t beads) {
    for (; beads > 0 && positions.size() % chain_.length != 0; --beads) {
      is_there_[numbers_.back()] = false;
      numbers_.pop_back();
      positions.pop_back();
    }
  }

  std::vector<Vec3> positions;

 private:
  Vec3 step_from(const Vec3& last, double radius) {
    const double shortest = shortest_step(chain_, 2 * scale_ * radius);
    // Long bonds between shrunken beads in a plane could cross.
    const double spread = room_.box.dimensions == 2 && scale_ < 1 ? 0 : 0.99 * (chain_.longest - shortest);
    const double length = shortest + spread * random_.uniform();
    const Vec3 direction = draw_maxwellian(random_, 1, room_.box.dimensions);
    Vec3 position = last + direction * (length / std::sqrt(squared_norm(direction)));
    std::array<std::int32_t, 3> image{};
    wrap_into_box(position, image, room_.geometry);
    return position;
  }

  static bool lies_in(const SiteDomain& domain, const Vec3& position) {
    return per_axis_max(domain.low, per_axis_min(position, domain.high)) == position && domain.contains(position);
  }

  [[nodiscard]] bool meets_bead(const Vec3& position, double radius, bool begins) const {
    bool meets = false;
    grid_.for_overlaps(position, radius, room_.species, [&](std::uint32_t number) {
      meets = meets || (is_there_[number] && (begins || number != numbers_.back()));
    });
    return meets;
  }

  const ChainRoom& room_;
  Chain chain_;
  double scale_;
  RandomStream random_;
  /// The grid keeps every bead that was ever laid, under a running number.
  OverlapGrid grid_;
  std::vector<bool> is_there_;
  std::vector<std::uint32_t> numbers_;
};

/// Follows the sites of a simple lattice, each of which is next to the one before. A chain that meets a site which is
/// taken begins anew behind it.
std::vector<Vec3> fold_at(const ChainRoom& room, const SiteDomain& domain, double spacing) {
  std::array<std::int64_t, 3> counts{1, 1, 1};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double steps = std::min((domain.high[axis] - domain.low[axis]) / spacing, 1e6);
    counts[axis] = std::max<std::int64_t>(floor_to_integer(steps) + (domain.wraps[axis] ? 0 : 1), 1);
  }
  const std::size_t length = room.kind.chain->length;
  std::vector<Vec3> sites;
  const std::int64_t most_tried =
      std::min(counts[0] * counts[1] * counts[2], 1000 * static_cast<std::int64_t>(room.kind.count));
  for (std::int64_t site = 0; site < most_tried && sites.size() < room.kind.count; ++site) {
    std::array place = indices_of_copy(site, counts);
    if (site / counts[0] % 2 == 1) place[0] = counts[0] - 1 - place[0];
    if (place[2] % 2 == 1) place[1] = counts[1] - 1 - place[1];
    Vec3 position = domain.low;
    for (int axis = 0; axis < domain.dimensions; ++axis) position[axis] += spacing * static_cast<double>(place[axis]);
    if (domain.contains(position) && room.is_free(position, sites.size())) {
      sites.push_back(position);
    } else {
      sites.resize(sites.size() / length * length);
    }
  }
  return sites;
}

}  // namespace

std::vector<Vec3> walk_chains(const ChainRoom& room, double scale, RandomStream random, const SetUpMeans& means) {
  ChainWalk walk(room, scale, random);
  const std::size_t count = room.kind.count;
  // A walk that keeps failing short of its furthest point is in a deep trap, and goes back ever further.
  std::size_t furthest = 0;
  std::size_t failures = 0;
  for (std::size_t steps = 0; walk.positions.size() < count && steps < 12 * furthest + 20'000; ++steps) {
    if (!walk.advance()) {
      if (++failures > 200) break;
      walk.retreat(1 + failures * failures / 16);
    } else if (walk.positions.size() > furthest) {
      furthest = walk.positions.size();
      failures = 0;
    }
    if (steps % 4096 == 4095)
      means.report("laying the chains", static_cast<double>(furthest) / static_cast<double>(count));
  }
  return std::move(walk.positions);
}

std::vector<Vec3> fold_chains(const ChainRoom& room) {
  const SpeciesRecipe& kind = room.kind;
  const SiteDomain domain(room.box, kind.region, kind.radius);
  const double contact = 2 * kind.radius * room.geometry.contacts.factor(room.species, room.species);
  const double closest = std::max(contact, kind.chain->shortest);
  if (closest > kind.chain->longest) return {};
  // The widest spacing that holds all the beads leaves them the most room to move.
  constexpr int spacings = 16;
  for (int wider = spacings - 1; wider > 0; --wider) {
    std::vector<Vec3> sites = fold_at(room, domain, closest + (kind.chain->longest - closest) * wider / spacings);
    if (sites.size() == kind.count) return sites;
  }
  return {};
}

double least_scale_in_plane(const SpeciesRecipe& kind) {
  // The beads of two bonds that cross at their middles lie on a square, whose diagonals are those bonds.
  const double smallest = kind.radii.empty() ? kind.radius : std::ranges::min(kind.radii);
  return std::max(0.72 * shortest_step(kind.chain.value(), 0), 0.51 * kind.chain->longest) / (2 * smallest);
}

}  // namespace carom
