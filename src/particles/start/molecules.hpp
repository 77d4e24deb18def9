#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "particles/start/recipe.hpp"

// The bonds of a start, and the periodic images of the particles that they join.
namespace carom {

/// Appends the bonds that join the `beads` into chains, in their order.
void append_chain_bonds(const Chain& chain, std::span<const std::int32_t> beads, std::vector<Bond>& bonds);

/// Gives the system the bonds of all its `copies`, before the particles are copied. A bond across a side of the box
/// then leads into the next copy.
void replicate_bonds(ParticleSystem& system, const std::array<std::int64_t, 3>& copies);

/// Sets the images so that each molecule is in one piece when it is unwrapped.
void join_images(ParticleSystem& system);

}  // namespace carom
