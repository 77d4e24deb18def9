#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis_kind.hpp"

// One line for each file in kinds/, naming the function that the file defines. Add new lines at the end: checkpoints
// and the columns of ensembles hold the analyses in this order.
// clang-format off
#define CAROM_BUILT_IN_ANALYSES(ENTRY) \
  ENTRY(rdf_analysis)                  \
  ENTRY(msd_analysis)                  \
  ENTRY(speeds_analysis)               \
  ENTRY(profile_analysis)              \
  ENTRY(structure_factor_analysis)     \
  ENTRY(order_analysis)                \
  ENTRY(scattering_analysis)           \
  ENTRY(vacf_analysis)                 \
  ENTRY(transport_analysis)            \
  ENTRY(field_analysis)                \
  ENTRY(clusters_analysis)             \
  ENTRY(contacts_analysis)             \
  ENTRY(chains_analysis)
// clang-format on

namespace carom {

#define CAROM_DECLARE_ANALYSIS(function) AnalysisKind function();
CAROM_BUILT_IN_ANALYSES(CAROM_DECLARE_ANALYSIS)
#undef CAROM_DECLARE_ANALYSIS

/// Every analysis that a scenario can ask for. A test may add its own, while no scenario is being read or run.
std::vector<AnalysisKind>& analysis_kinds();

/// The name of the result of an analysis that runs in a later stage too.
std::string name_in_stage(const AnalysisKind& kind, std::size_t stage);

/// Takes the name of a kind or of a result. Returns null if no analysis has it.
const AnalysisKind* find_analysis_kind(std::string_view name);

}  // namespace carom
