#pragma once

#include <string>
#include <vector>

#include "results/hdf5/hdf5.hpp"

namespace carom {

/// The arrays of a stored analysis that run over the same axes, or over some of them. Most analyses make one table.
struct AnalysisTable {
  /// The analysis' name for its main table. The others have their last axis added, as in "order_r".
  std::string name;
  std::string group;
  /// These include an ensemble's own axes, and no short ones.
  std::vector<std::string> axes;
};

/// The tables of all analyses in a result, of a particle run or of an ensemble. Throws hdf5::Error.
std::vector<AnalysisTable> analysis_tables(const hdf5::Handle& root);

/// The names of the analyses in a result, of a particle run or of an ensemble, in the order of the list of analyses.
std::vector<std::string> stored_analyses(const hdf5::Handle& root);

/// The column of an ensemble that holds the coordinates along an axis such as "rdf_bin". It is empty if there is none.
std::string coordinate_column(const hdf5::Handle& root, const std::string& axis);

}  // namespace carom
