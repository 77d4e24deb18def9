#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/binning.hpp"

namespace carom {

/// An array may run over these short axes without declaring them. The first two have an entry for every species, and
/// the third has one for each component of a vector.
inline constexpr const char* species_axis = "species";
inline constexpr const char* other_species_axis = "other_species";
inline constexpr const char* component_axis = "axis";

inline bool is_short_axis(std::string_view name) {
  return name == species_axis || name == other_species_axis || name == component_axis;
}

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// What an analysis has found, as named arrays over named axes. Each array and each axis is stored as one dataset.
///
/// Files are laid out before the run begins, so a result must have its full shape even before the first sample.
/// A value that is undefined is NaN.
struct AnalysisResult {
  struct Axis {
    std::string name;
    std::vector<double> coordinates;
    /// Replicas may differ in the coordinates of an array's last axis, and this says how to move their values onto
    /// common ones. If it is empty, and along every other axis, replicas are averaged index by index.
    std::optional<Binning> binning = Binning::averages;
    /// Whether it counts particles or pairs. An ensemble leaves such arrays to the members' own files.
    bool is_list = false;
  };

  struct Array {
    /// The main array is called "value". In an ensemble, its column has the name of the analysis alone.
    std::string name;
    /// The names of its axes, the slowest first: any species axes, some of the result's axes, and any component axis.
    std::vector<std::string> axes;
    std::vector<double> values;
  };

  /// There must be at least one axis. The last is the main one: its table and its axis in an ensemble are named
  /// after the analysis alone.
  std::vector<Axis> axes;
  std::vector<Array> arrays;
  /// Tells the user why a figure is missing. It is usually empty.
  std::string note;

  /// AnalysisPlan::result_of() fills in these three, so an analysis need not.
  std::string name;
  std::size_t species = 0;
  std::size_t dimensions = 0;

  /// These return null if there is nothing of that name.
  [[nodiscard]] const Axis* find_axis(std::string_view axis) const;
  [[nodiscard]] const Array* find_array(std::string_view array) const;

  /// The length of each axis of `array`.
  [[nodiscard]] std::vector<std::size_t> shape_of(const Array& array) const;
};

}  // namespace carom
