#pragma once

#include <span>
#include <vector>

#include "analysis/analysis_result.hpp"
#include "ensemble/layout.hpp"

namespace carom {

/// The particle members' analyses, as columns of an ensemble. Members may differ in their bins, so the bins'
/// coordinates are columns too, and a member with fewer is padded.
class AnalysisColumns {
 public:
  /// Widens the columns until they can hold a member with these results.
  void make_room(std::span<const AnalysisResult> results);

  /// Throws RunError if these results do not fit into the columns.
  void check_room(std::span<const AnalysisResult> results) const;

  /// Throws InputError if the members that have made room cannot share their columns.
  void add_to(EnsembleLayout& layout) const;

  /// Writes one member's values into a block's `columns`, which are those that add_to() has declared. `results` is
  /// empty for a member that has failed.
  void fill_row(std::span<const AnalysisResult> results, std::span<std::vector<double>> columns, std::size_t row) const;

 private:
  /// The first member's results, with each axis as long as that of any member. Their values are not used.
  std::vector<AnalysisResult> shapes_;
  /// The name of an analysis whose arrays have other axes in some members than in others, if there is one.
  std::string clash_;
};

}  // namespace carom
