#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "results/hdf5/hdf5.hpp"
#include "run/report.hpp"
#include "scenario/schema/value.hpp"
#include "viewer/stored_analysis.hpp"

namespace carom::viewer {

/// Adds the plots that the analyses in a result's `file` declare to the page's `data`, with the curves of each of the
/// `places`. Returns the bytes that they take of the page's budget for arrays. Throws hdf5::Error.
std::size_t add_analyses(const hdf5::Handle& file, const Value& config, std::span<const AnalysisPlace> places,
                         std::span<const std::string> species_names, Json& data);

}  // namespace carom::viewer
