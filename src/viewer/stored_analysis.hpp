#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/hdf5/hdf5.hpp"

namespace carom::viewer {

/// Where one set of the analyses' results lies: in a particle run, or at one point of an ensemble's grid.
struct AnalysisPlace {
  enum class Kind : std::uint8_t { run, member, mean_of_replicas };

  Kind kind = Kind::run;
  /// How many axes of the ensemble each dataset begins with, and the flat index along them.
  std::size_t leading_axes = 0;
  std::uint64_t index = 0;
  /// The keys that the grid varies, as in "t_end, box.packing_fraction", and their values here, as in "10, 0.4".
  std::string keys;
  std::string label;
};

/// Reads the arrays of one analysis by their own names, however they are stored. Hold an hdf5::Lock for as long as it
/// lives. Every function throws hdf5::Error.
class StoredAnalysis {
 public:
  struct Axis {
    std::string name;
    /// The stored length. It exceeds the number of coordinates if the axis ends in padding.
    std::size_t length = 0;
    std::vector<double> coordinates;
  };

  struct Array {
    hdf5::Handle dataset;
    std::uint64_t offset = 0;
    std::vector<Axis> axes;

    /// The distance between two values that are neighbours along an axis.
    [[nodiscard]] std::size_t stride(std::size_t axis) const;
    [[nodiscard]] std::vector<double> read(std::size_t first, std::size_t count) const;
  };

  StoredAnalysis(const hdf5::Handle& file, std::string name, AnalysisPlace place);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const AnalysisPlace& place() const { return place_; }

  /// Returns nothing if the result lacks the array, or if the array has no axes or no values.
  [[nodiscard]] std::optional<Array> find(const std::string& array) const;

 private:
  [[nodiscard]] std::string path_of(const std::string& array) const;
  [[nodiscard]] Axis axis_of(const std::string& stored_name, std::size_t length) const;

  hdf5::Handle root_;
  std::string name_;
  AnalysisPlace place_;
};

}  // namespace carom::viewer
