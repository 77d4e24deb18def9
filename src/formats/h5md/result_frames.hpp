#pragma once

#include <memory>
#include <vector>

#include "formats/frame_source.hpp"
#include "results/run_parts.hpp"

namespace carom {

/// Opens the parts of a particle run. Call it under an hdf5::Lock. Throws hdf5::Error.
std::unique_ptr<FrameSource> open_result_frames(const std::vector<RunPart>& parts);

}  // namespace carom
