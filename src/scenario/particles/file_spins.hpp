#pragma once

#include <string>
#include <vector>

#include "formats/start_file.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// Takes the spins out of a file whose particles have their final radii and masses. Returns one for each particle, or
/// none if no particle turns. The file's notes, which begin with its `name`, gain what the run leaves out. `tables` are
/// the scenario's [[species]].
std::vector<Vec3> take_file_spins(StartFile& file, const std::string& name, const std::vector<Setting>& tables,
                                  int dimensions);

}  // namespace carom
