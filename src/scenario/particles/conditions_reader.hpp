#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

// These functions read how particles collide, and what heats or drives them. Each throws InputError.
namespace carom {

/// Reads box.drag, box.shear_rate, [thermostat], [[wall]], [[pair]], [[source]], and all of [collisions] but its
/// contact distances. The obstacles' materials come from the recipe. For any stage after the first, `first` holds the
/// first stage's conditions.
Conditions read_conditions(const Setting& root, const StartRecipe& recipe, const std::optional<Conditions>& first);

/// Reads collisions.contact, the distances at which pairs of species touch in a non-additive mixture.
std::vector<Contact> read_contacts(const Setting& collisions, const std::vector<SpeciesRecipe>& species);

/// Returns the index of the species that a setting gives by name, or else by index.
std::int32_t read_species_index(const Setting& name, const std::vector<SpeciesRecipe>& species);

}  // namespace carom
