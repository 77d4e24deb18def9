#include "particles/start/molecules.hpp"

#include <utility>

#include "particles/state/bond_graph.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// The image of `other`, counted from the box itself, that is nearest to `own`.
std::array<std::int32_t, 3> image_beside(const Particle& own, const Particle& other, const BoxGeometry& geometry) {
  Vec3 apart = own.position - other.position;
  apart[0] -= nearest_whole(apart[1] * geometry.inverse_period[1]) * geometry.tilt;
  const auto [x, y, z] = nearest_whole(per_axis_product(apart, geometry.inverse_period));
  return {static_cast<std::int32_t>(x), static_cast<std::int32_t>(y), static_cast<std::int32_t>(z)};
}

}  // namespace

void append_chain_bonds(const Chain& chain, std::span<const std::int32_t> beads, std::vector<Bond>& bonds) {
  for (std::size_t bead = 1; bead < beads.size(); ++bead) {
    if (bead % chain.length != 0) bonds.push_back({beads[bead - 1], beads[bead], chain.shortest, chain.longest});
  }
}

void replicate_bonds(ParticleSystem& system, const std::array<std::int64_t, 3>& copies) {
  const BoxGeometry geometry = geometry_of(system.box);
  const std::vector<Bond> bonds = std::exchange(system.bonds, {});
  const auto count = std::ssize(system.particles);
  for (std::int64_t copy = 0; copy < copies[0] * copies[1] * copies[2] && !bonds.empty(); ++copy) {
    const std::array place = indices_of_copy(copy, copies);
    for (Bond bond : bonds) {
      const std::array image = image_beside(system.particles[bond.first], system.particles[bond.second], geometry);
      std::int64_t other = 0;
      for (int axis = 2; axis >= 0; --axis)
        other = other * copies[axis] + floor_mod(place[axis] + image[axis], copies[axis]);
      bond.first += static_cast<std::int32_t>(copy * count);
      bond.second += static_cast<std::int32_t>(other * count);
      system.bonds.push_back(bond);
    }
  }
}

void join_images(ParticleSystem& system) {
  const BoxGeometry geometry = geometry_of(system.box);
  for (const auto [id, from] : BondGraph(system.bonds, system.particles.size()).walk()) {
    const std::array step = image_beside(system.particles[from], system.particles[id], geometry);
    for (int axis = 0; axis < 3; ++axis)
      system.particles[id].image[axis] = system.particles[from].image[axis] + step[axis];
  }
}

}  // namespace carom
