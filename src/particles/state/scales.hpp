#pragma once

#include "core/vector_math.hpp"
#include "core/workers.hpp"

namespace carom {

struct State;

/// Typical lengths, speeds and times at the start of an epoch. The engine sets its thresholds as multiples of these, so
/// that a scenario runs the same way in any units.
struct Scales {
  double smallest_radius = 0;
  double mean_radius = 0;
  double largest_radius = 0;
  /// The side of the cube that each particle would have in an evenly filled box.
  double spacing = 0;
  /// Both speeds include what falling, spin, wells, walls, thermostats and growth would add. Only the second includes
  /// the shear flow.
  double rms_speed = 0;
  double top_speed = 0;
  /// A rough time between one particle's events.
  double free_time = never;

  [[nodiscard]] double free_path() const { return rms_speed > 0 ? free_time * rms_speed : 0; }
  [[nodiscard]] double free_path_in_spacings() const { return free_path() / spacing; }
};

/// The r.m.s. speed over Enskog's collision rate, with Henderson's or Carnahan and Starling's contact value.
double enskog_free_path(double packing_fraction, double radius, int dimensions);

/// The square of the speed that thermostats, surfaces, sources, shear and the Delta model would give to a particle at
/// rest.
double squared_driven_speed(const State& state);

/// All flights must start at zero, as they do between two epochs.
Scales measure_scales(const State& state, Workers& workers);

}  // namespace carom
