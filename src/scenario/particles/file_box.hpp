#pragma once

#include <string>
#include <vector>

#include "formats/start_file.hpp"
#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// Reads the box of a start from a file, all but its size, which fit_box_to_file() sets. Most formats store disks as
/// spheres at z = 0, so if neither the scenario nor the file gives the dimensions, they are guessed from the positions,
/// and a doubtful guess is added to `notes`. Disks are put at exactly z = 0. Throws InputError.
Box read_file_box(const Setting& root, StartFile& file, const std::string& name, std::vector<std::string>& notes);

/// Gives the recipe's box the tilt of the file's, once the box has its size and holds the particles. A scenario takes
/// the tilt of another program's file only if it has a shear rate.
void take_file_tilt(const Setting& root, const StartFile& file, const std::string& name, StartRecipe& recipe,
                    std::vector<std::string>& notes);

}  // namespace carom
