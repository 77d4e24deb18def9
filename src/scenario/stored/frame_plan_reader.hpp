#pragma once

#include <cstddef>

#include "analysis/analysis_plan.hpp"
#include "scenario/stored/fitted_frame.hpp"
#include "scenario/stored/frame_selection.hpp"
#include "scenario/stored/stored_run.hpp"

namespace carom {

/// Reads the keys of one analysis of stored frames, and resolves their defaults from the `first` of its frames, or from
/// the fullest if the number changes. `run` is null for another program's file. Throws InputError.
AnalysisPlan read_analysis_of_frames(const Setting& root, const AnalysisKind& kind, const FrameSelection& selection,
                                     const FittedFrame& first, std::size_t species, const StoredRun* run,
                                     bool obstacles_take_room);

}  // namespace carom
