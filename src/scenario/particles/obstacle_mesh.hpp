#pragma once

#include <cstddef>

#include "scenario/particles/start_reader.hpp"
#include "scenario/schema/setting.hpp"

// The [[obstacle]] tables that are meshes. Both functions throw InputError.
namespace carom {

/// Reads the table's STL file, and adds it to the start's input hash.
Mesh read_mesh(const Setting& table, Start& start);

/// Settles on which side of a closed mesh the balls are, unless the table makes it a container. The table's meshes are
/// the recipe's obstacles from `first` on.
void choose_mesh_side(const Setting& root, const Setting& table, std::size_t first, StartRecipe& recipe);

}  // namespace carom
