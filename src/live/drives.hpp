#pragma once

#include <optional>
#include <string_view>

#include "carom/particles/conditions.hpp"
#include "run/report.hpp"
#include "scenario/schema/value.hpp"

namespace carom::live {

/// How hard a flow is driven, as its sliders see it. A wall's speed or pressure and a source's rate apply to each wall
/// or source that has one, so a stage can still stop, reverse or close it.
struct Drives {
  std::optional<double> shear_rate;
  std::optional<double> wall_speed;
  std::optional<double> wall_pressure;
  std::optional<double> source_rate;

  /// Fills the empty fields from `other`.
  [[nodiscard]] Drives or_else(const Drives& other) const;

  /// Moves a slider, or returns false if the scenario, whose drives are `original`, has none of this name. Throws
  /// InputError.
  bool set(std::string_view slider, double value, const Drives& original);

  /// A slider for each of the `original` drives, at the value that this has.
  [[nodiscard]] Json sliders(const Drives& original) const;

  void impose_on(Conditions& conditions) const;

  /// Writes the values into the tree of a valid scenario, for all its stages.
  void write_into(Value& root) const;
};

/// The first of each kind that is not zero.
Drives drives_in(const Conditions& conditions);

}  // namespace carom::live
