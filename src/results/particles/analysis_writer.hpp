#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/analysis_result.hpp"
#include "ensemble/layout.hpp"
#include "results/hdf5/hdf5.hpp"

// How the results of analyses are stored: in the group `analysis` of a particle run, or as columns of an ensemble.
// The functions that touch a file throw hdf5::Error.
namespace carom {

/// Creates the datasets of a particle run. Every value is missing until write_analyses() is called at the run's end.
void create_analyses(const hdf5::Handle& root, std::span<const AnalysisResult> results);
void write_analyses(const hdf5::Handle& root, std::span<const AnalysisResult> results);

/// The name of an array's column in an ensemble, such as "msd" for the array "value", or "msd_diffusion".
std::string column_name(const std::string& analysis, const std::string& array);

/// The axes of an array's column in an ensemble. Members may differ in their coordinates, so these axes only count the
/// bins. The result's last axis is called as in "rdf_bin", and any other as in "scattering_k_bin".
std::vector<Axis> column_axes(const AnalysisResult& result, const AnalysisResult::Array& array);

}  // namespace carom
