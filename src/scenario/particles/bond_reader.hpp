#pragma once

#include <filesystem>

#include "scenario/particles/start_reader.hpp"

namespace carom {

/// Gives the recipe the bonds of the species' chains, of the [[bond]] tables and of the start file. The rest of the
/// start must have been read. Throws InputError.
void read_bonds(const Setting& root, const std::filesystem::path& folder, Start& start);

}  // namespace carom
