#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "carom/core/vec3.hpp"
#include "carom/particles/conditions.hpp"
#include "collide/band_table.hpp"
#include "particles/state/geometry.hpp"
#include "results/result_contents.hpp"

namespace carom {

/// What each frame holds of every particle.
struct FrameFields {
  bool position = true;
  bool velocity = true;
  bool image = true;
  bool single_precision = false;
  /// Frames hold the radii only if those change during the run.
  bool radius = false;
  bool angular_velocity = false;
  /// Whether frames hold each particle's id, because sinks or sources can change which particle a row stands for. They
  /// then hold its radius, mass and species too.
  bool identity = false;
  /// Swaps can change these two as well.
  bool mass_and_species = false;

  /// Adds the fields that these conditions can change.
  void follow(const Conditions& conditions, bool balls_differ_in_kind) {
    identity = identity || changes_number(conditions);
    radius = radius || identity || conditions.swap_rate > 0;
    mass_and_species = mass_and_species || identity || (conditions.swap_rate > 0 && balls_differ_in_kind);
  }

  [[nodiscard]] bool has_any() const { return position || velocity || image || radius || angular_velocity; }

  [[nodiscard]] double frame_bytes(double particles) const {
    constexpr double box_and_observables = 350;
    const int real_bytes = single_precision ? 4 : 8;
    const int real_fields = (position ? 1 : 0) + (velocity ? 1 : 0) + (angular_velocity ? 1 : 0);
    return box_and_observables + (radius ? 8 * particles : 0) + (identity ? 4 * particles : 0) +
           (mass_and_species ? 12 * particles : 0) + 3 * particles * (real_fields * real_bytes + (image ? 4 : 0));
  }
};

/// All that must be known of a particle run before its file is created. Every dataset is made at the outset, since
/// adding one later would change metadata that a kill could leave half written. The same plan gives the file's size.
struct H5mdLayout {
  FrameFields fields;
  /// This is a guess if a stage ends by `until`: the run may then write more frames, or fewer.
  std::uint64_t planned_frames = 1;
  std::size_t stages = 1;
  /// The walls that move in any stage. Every frame keeps their places.
  std::set<int> moving_walls;
  /// The conditions of each stage, of which the file keeps what the walls, the obstacles and the sources do.
  std::vector<Conditions> conditions;
  /// Whether frames hold the FrameAverages. They do unless an earlier release has begun the run.
  bool has_frame_averages = true;
  std::vector<std::string> species_names;
  /// The moment of inertia I / (m r^2) of each species. It is empty if the run has no spin.
  std::vector<double> inertia;
  /// Whether particles may fall asleep in any stage.
  bool has_sleep = false;
  /// The number of bonds.
  double bonds = 0;
  /// The length of the names, notes and forces that the summary will hold, for which room is set aside.
  std::size_t text_bytes = 0;
  std::set<std::int32_t> tracked_species;
  /// The particles that the track follows. If this is empty, they are those of the tracked species that are there now.
  std::optional<std::vector<std::int32_t>> tracked_ids;
  std::uint64_t planned_track_samples = 0;
  /// It is empty if events are not stored.
  std::optional<double> expected_events;
  /// The resolved scenario.
  std::string config;
  Defaults defaults = Defaults::current;
  std::uint64_t input_hash = 0;
  std::uint64_t scenario_hash = 0;
  /// The rough size of the checkpoint that the finished file keeps, or zero if it keeps none.
  double checkpoint_bytes = 0;
  /// The rows that earlier segments hold. The planned numbers above include them.
  RowCounts first_rows;
  /// The number of particles that each frame has room for. If it is zero, the writer chooses it from the start.
  std::size_t slots = 0;

  [[nodiscard]] bool has_spin() const { return !inertia.empty(); }
  /// Whether any stage has wells or steps, and whether it has those or bonds.
  [[nodiscard]] bool has_steps() const { return std::ranges::any_of(conditions, carom::has_steps); }
  [[nodiscard]] bool has_step_events() const { return bonds > 0 || has_steps(); }
};

/// The room for a start to which sources will add. It does not depend on the length of the run, so that a run which is
/// extended gives the same file as a long one.
inline std::size_t first_slots(std::size_t particles) { return particles + std::max<std::size_t>(particles / 8, 64); }

/// The room of the segment that is begun for a frame which has outgrown the `slots`. Small frames double, and large
/// ones grow by a quarter, so that there are few segments and little of the disk is wasted.
inline std::size_t wider_slots(std::size_t slots, std::size_t particles) {
  while (slots < particles) slots += std::max(slots / 4, std::clamp<std::size_t>(slots, 1, 512));
  return slots;
}

/// The rough size of the finished file, in bytes.
inline double h5md_size(const H5mdLayout& layout, double particles, double tracked_particles) {
  const double spin_bytes = layout.has_spin() ? sizeof(Vec3) : 0;
  const double constant_bytes = 88 + spin_bytes;
  const double event_bytes = 124 + 2 * spin_bytes;
  return 2e5 + layout.checkpoint_bytes +
         static_cast<double>(layout.planned_frames) * layout.fields.frame_bytes(particles) +
         constant_bytes * particles + sizeof(Bond) * layout.bonds +
         static_cast<double>(layout.planned_track_samples) * (16 + 24 * tracked_particles) +
         event_bytes * layout.expected_events.value_or(0);
}

}  // namespace carom
