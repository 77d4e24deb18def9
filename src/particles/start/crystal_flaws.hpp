#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "particles/start/lattice.hpp"

namespace carom {

/// What is wrong with a lattice on which `count` balls take some of `free_sites`, and which counts would fit; nothing
/// if it is a perfect crystal, or if it will melt at this packing fraction. Strain and vacancies last, and raise the
/// pressure.
std::optional<std::string> crystal_flaws(const Lattice& lattice, std::size_t count, std::size_t free_sites,
                                         double packing_fraction);

}  // namespace carom
