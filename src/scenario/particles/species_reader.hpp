#pragma once

#include <vector>

#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

// These functions read what every species has, whether its positions come from a file or are placed by Carom. Each
// throws InputError.
namespace carom {

/// Returns the [[species]] tables. One without a name is named by its index, and a repeated name is refused.
std::vector<Setting> read_species_tables(const Setting& root);

/// Reads from [start] how velocities are drawn for species that do not say. By default a file's velocities are kept,
/// and without any the temperature is 1, or a molecule's in joules.
Agitation read_start_agitation(const Setting& root, bool file_has_velocities);
/// Reads a species' name, mass or density, drift, spin, and temperature or speed. `usual` applies if it has neither of
/// the last two.
SpeciesRecipe read_motion(const Setting& table, const Agitation& usual, int dimensions);

/// Reads ParticleSystem::inertia, which stays empty if no species gives its own.
std::vector<double> read_inertia(const Setting& root, int dimensions);

}  // namespace carom
