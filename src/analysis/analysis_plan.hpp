#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "analysis/analysis_kind.hpp"

namespace carom {

/// An analysis that a scenario asks for. It has been checked, and holds no samples, so a run can be sized before any
/// memory is taken.
struct AnalysisPlan {
  const AnalysisKind* kind;
  /// The kind's name. If the analysis runs in a later stage too, the stage is added, as in "rdf_stage0".
  std::string name;
  /// The index of the stage in which it samples.
  std::size_t stage;
  AnalysisSubject subject;
  AnalysisMaker maker;

  [[nodiscard]] std::unique_ptr<Analysis> make() const { return maker.make(subject); }

  /// The result of an analysis that make() has made, with its name and the lengths of the short axes filled in.
  /// Throws std::logic_error if an array does not have the size that its axes give it.
  [[nodiscard]] AnalysisResult result_of(const Analysis& analysis, double transient) const;
};

/// A rough upper bound in bytes, which includes the copy of the particles that the analyses share.
double analysis_memory(std::span<const AnalysisPlan> plans, double particles);

}  // namespace carom
