#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "carom/particles/system.hpp"
#include "results/hdf5/hdf5.hpp"

// The bonds in a particle run's file. Both functions take its root group, and throw hdf5::Error.
namespace carom {

/// Writes H5MD's list `connectivity/bonds`, and their lengths beside the other parameters. A run without bonds gets
/// neither.
void create_connectivity(const hdf5::Handle& root, std::span<const Bond> bonds);

/// The bonds must join particles below that count.
std::vector<Bond> read_connectivity(const hdf5::Handle& root, std::size_t particles);

}  // namespace carom
