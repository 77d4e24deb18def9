#pragma once

#include <vector>

#include "results/run_parts.hpp"
#include "run/report.hpp"
#include "scenario/schema/value.hpp"

// Each function adds one kind of result to the page's `data`, reduced to a size that a browser can handle. The caller
// must hold an hdf5::Lock. They throw hdf5::Error.
namespace carom::viewer {

/// `config` is the resolved scenario.
void add_particle_run(const std::vector<RunPart>& parts, const Value& config, Json& data);
void add_hybrid_run(const std::vector<RunPart>& parts, const Value& config, Json& data);
void add_ensemble(const std::vector<RunPart>& parts, const Value& config, Json& data);

}  // namespace carom::viewer
