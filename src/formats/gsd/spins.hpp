#pragma once

#include <cstdint>
#include <string>

#include "formats/gsd/file.hpp"
#include "formats/start_file.hpp"

namespace carom {

/// Sets the spins of the particles in `file`, which must have their masses and radii already, from a frame's angular
/// momenta, orientations and moments of inertia. Notes begin with the file's `name`. Throws InputError.
void read_gsd_spins(const GsdFile& gsd, std::uint64_t frame, const std::string& name, StartFile& file);

}  // namespace carom
