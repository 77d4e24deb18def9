#pragma once

#include <vector>

#include "carom/core/vec3.hpp"
#include "live/drives.hpp"
#include "particles/particle_engine.hpp"
#include "scenario/particles/particle_scenario.hpp"
#include "viewer/frame_packer.hpp"

namespace carom::live {

/// What a particle scenario gives before any slider has moved. It decides which sliders there are, how far they reach,
/// and how fast the model plays.
struct Original {
  explicit Original(const ParticleScenario& scenario);

  /// Fills in what is known only once the particles are placed.
  void measure(const ParticleEngine& simulation);

  /// Growth aims at a packing fraction, which stands for one radius only while the number and the volume are fixed. The
  /// slider reads that radius off one ball, which swaps would change.
  [[nodiscard]] bool radii_can_be_set() const { return !run.changes_number && !run.walls_travel && !run.swaps; }

  viewer::FramePacker::Run run;
  /// The first shear rate, wall speed, wall pressure and source rate that any stage has.
  Drives drives;
  /// The size of the box before `start.replicate` has made its copies.
  Vec3 size{};
  /// The expected duration of the last stage.
  double duration = 0;
  /// Whether the balls end with the radii of the [[species]] tables.
  bool tables_give_radii = true;
  /// Whether any stage has spin, sleep, drag or gravity.
  bool has_spin = false;
  bool has_sleep = false;
  bool has_drag = false;
  bool has_gravity = false;
  /// The sources of all stages.
  std::vector<ParticleSource> sources;

  /// The mean radius, that of the first ball, and the largest.
  double radius = 0;
  double first_radius = 0;
  double largest_radius = 0;
  double packing_fraction = 0;
  /// The unit vector along which the gravity slider pulls.
  Vec3 down{};
  double highest_gravity = 0;
  /// The simulated time that passes in each second of watching.
  double pace = 1;
};

}  // namespace carom::live
