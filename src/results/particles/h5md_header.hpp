#pragma once

#include <array>

#include "carom/particles/system.hpp"
#include "results/hdf5/hdf5.hpp"

// The parts of an H5MD file that every writer of one shares. The functions throw hdf5::Error.
namespace carom {

// The numbers are in the scenario's own units. These labels are chosen so that other programs rescale nothing.
inline constexpr const char* time_unit = "ps";
inline constexpr const char* length_unit = "Angstrom";
inline constexpr const char* speed_unit = "Angstrom ps-1";
inline constexpr const char* spin_unit = "ps-1";

void create_h5md_header(const hdf5::Handle& file);

/// The value of `box/edges`, which has an edge vector in each row.
std::array<double, 9> edges_of(const Box& box);

/// Creates the group `box`, without its edges.
hdf5::Handle create_h5md_box(const hdf5::Handle& trajectory, const Box& box);

}  // namespace carom
