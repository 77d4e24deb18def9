#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/sink.hpp"
#include "results/particles/trajectory.hpp"
#include "results/result_table.hpp"

// These functions write results in other programs' formats, which docs/other-tools.md describes. Each closes its sink.
namespace carom {

/// The frames of a stored run that are to be exported, all of which have positions. Every writer of frames takes this
/// same argument, so that the export can choose a writer from a table. Writers read the frames from the trajectory
/// piece by piece, and never hold a whole one.
struct ChosenFrames {
  const Trajectory& trajectory;
  std::span<const std::size_t> numbers;
  /// The folder that the exported file will be in. An XDMF file points from there to the result.
  std::filesystem::path folder;
  /// Writers add remarks here about what their format cannot hold.
  std::vector<std::string>& notes;

  /// Whether every chosen frame has the field "position", "velocity", "angular_velocity" or "image".
  [[nodiscard]] bool have(const std::string& field) const {
    return std::ranges::all_of(numbers, [&](std::size_t frame) { return trajectory.has(field, frame); });
  }

  /// Whether the box of any chosen frame is tilted.
  [[nodiscard]] bool are_tilted() const {
    return std::ranges::any_of(numbers, [&](std::size_t frame) { return trajectory.box(frame).tilt != 0; });
  }

  /// Throws InputError if so, since in that `format` the balls would overlap across the sides.
  void refuse_tilt(std::string_view format) const;

  /// If sinks or sources change the particles, adds a note that `format` cannot tell them apart.
  void note_lost_ids(std::string_view format) const;

  /// If the box has walls, adds a note that `format` cannot record them, followed by the `remedy`.
  void note_walls(std::string_view format, std::string_view remedy) const;

  /// If the run has spin, adds a note that the export lacks it, for the given `reason`.
  void note_lost_spins(std::string_view reason) const;

  /// Whether the chosen frames have spins to write. If only the run has them, this adds a note.
  [[nodiscard]] bool offer_spins() const;

  /// Returns the box's boundary as a scenario would give it: ["periodic", "walls"].
  [[nodiscard]] std::string boundary_as_toml() const;
};

/// Carom keeps the particles of a tilted box in a rectangle, and other programs expect them in the leaning cell. This
/// moves one there by whole periods along x, and keeps its unwrapped position. The cell has the rectangle's x sides at
/// the height `level`.
Particle in_leaning_cell(Particle particle, const Box& box, double level = 0);

void write_xyz(const ChosenFrames& frames, Sink& sink);
void write_lammps_dump(const ChosenFrames& frames, Sink& sink);
void write_gsd(const ChosenFrames& frames, Sink& sink);
void write_sph(const ChosenFrames& frames, Sink& sink);
/// Throws InputError if the result stores no series of positions, or if XDMF cannot express its path.
void write_xdmf(const ChosenFrames& frames, Sink& sink);

/// The following formats hold a single frame, so these functions write the first of the chosen ones.
void write_lammps_data(const ChosenFrames& frames, Sink& sink);
void write_start_csv(const ChosenFrames& frames, Sink& sink);
void write_xyzd(const ChosenFrames& frames, Sink& sink);
/// Writes the file NAME.nfo, which goes beside NAME.xyzd and gives its box.
void write_xyzd_info(const ChosenFrames& frames, Sink& sink);

/// Writes one of a result's tables, and returns the number of rows written. If the table has a row for each frame,
/// `frames` selects among those; otherwise it must be empty.
std::uint64_t write_csv(ResultTable& table, std::span<const std::size_t> frames, Sink& sink);

}  // namespace carom
