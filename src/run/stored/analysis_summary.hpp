#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis_result.hpp"
#include "run/report.hpp"

namespace carom {

class FrameSampler;

/// The summary of `carom analyse`, as it is stored. `frames` is the number in the `source` file.
Json analysis_summary(const std::string& source, std::size_t frames, const FrameSampler& sampler,
                      std::span<const AnalysisResult> results);

/// Whether this is such a summary, and not that of a run.
inline bool is_analysis_summary(const Json& summary) { return summary.contains("frames_analysed"); }

/// The lines of that summary for people, without the analyses' figures.
std::string analysed_frames_text(const Json& summary);

}  // namespace carom
