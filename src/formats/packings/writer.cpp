// Writes the two formats that hold little but centres and sizes: Smallenburg's .sph, which is text with many frames,
// and packing-generation's .xyzd, which is binary with one. Both have three dimensions and a box with its corner at the
// origin. The readers in this folder describe the formats and name their sources.
#include <fmt/ranges.h>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "formats/writers.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

double largest_radius_in(const Trajectory& trajectory, std::size_t frame) {
  double largest = 0;
  trajectory.for_particles(
      frame, [&](std::size_t /*id*/, const Particle& particle) { largest = std::max(largest, particle.radius); });
  return largest;
}

/// Returns the sides of a frame's box. Disks get a box that is as high as the largest of them is wide.
Vec3 packing_box(const Bounds& bounds, int dimensions, double largest_radius) {
  Vec3 size = bounds.high - bounds.low;
  if (dimensions == 2) size[2] = 2 * largest_radius;
  return size;
}

void note_lost_walls(const ChosenFrames& frames, std::string_view format) {
  frames.note_walls(format, fmt::format("to start from it, set box.boundary = {}", frames.boundary_as_toml()));
}

/// Returns a letter for each species, since .sph has no longer names. If all names are single letters already, they
/// stay. Otherwise the species get a, b, c and so on, and a note says which is which.
std::vector<std::string> sph_letters(const ChosenFrames& frames) {
  constexpr std::size_t letters = 26;
  const std::vector<std::string>& names = frames.trajectory.species_names();
  if (std::ranges::all_of(names,
                          [](const std::string& name) { return name.size() == 1 && name >= "a" && name <= "z"; }))
    return names;
  std::vector<std::string> chosen;
  std::vector<std::string> listed;
  for (const std::string& name : names) {
    chosen.emplace_back(1, static_cast<char>('a' + std::min(chosen.size(), letters - 1)));
    if (listed.size() < letters) listed.push_back(fmt::format("{} is {}", quote(name), chosen.back()));
  }
  frames.notes.push_back(fmt::format(".sph has letters for the species' names: {}{}", fmt::join(listed, ", "),
                                     names.size() > letters ? ", and so are the rest" : ""));
  return chosen;
}

}  // namespace

void write_sph(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  frames.refuse_tilt(".sph");
  frames.note_lost_ids(".sph");
  const std::vector<std::string> letters = sph_letters(frames);
  frames.notes.emplace_back(".sph cannot hold velocities or masses");
  frames.note_lost_spins(".sph cannot hold them");
  note_lost_walls(frames, ".sph");
  const int dimensions = trajectory.box().dimensions;
  double largest_radius = 0;
  double largest_disk = 0;
  for (const std::size_t frame : frames.numbers) {
    // The box comes before the particles in the file, so its height takes a pass of its own over the disks.
    if (dimensions == 2 && (largest_disk == 0 || trajectory.radii_change()))
      largest_disk = largest_radius_in(trajectory, frame);
    const Bounds bounds = trajectory.bounds(frame);
    sink.print("{}\n{}\n", trajectory.size(frame), fmt::join(packing_box(bounds, dimensions, largest_disk), " "));
    trajectory.for_particles(frame, [&](std::size_t /*id*/, const Particle& particle) {
      const Vec3 position = unwrapped_position(particle, trajectory.box()) - bounds.low;
      largest_radius = std::max(largest_radius, particle.radius);
      sink.print("{} {} {}\n", letters[particle.species], fmt::join(position, " "), particle.radius);
    });
  }
  if (largest_radius > 0.5) {
    frames.notes.push_back(
        fmt::format("the largest radius is {}, and Smallenburg's codes take none above 0.5", largest_radius));
  }
  sink.close();
}

void write_xyzd(const ChosenFrames& frames, Sink& sink) {
  frames.refuse_tilt(".xyzd");
  if (frames.trajectory.size(frames.numbers.front()) == 0)
    throw InputError("that frame has no balls, and .xyzd holds nothing else; choose another with --frames");
  frames.note_lost_ids(".xyzd");
  frames.notes.emplace_back(
      ".xyzd cannot hold species, images, velocities or masses; its box is in the .nfo file beside it");
  frames.note_lost_spins(".xyzd cannot hold them");
  note_lost_walls(frames, ".xyzd");
  const Vec3 low = frames.trajectory.bounds(frames.numbers.front()).low;
  frames.trajectory.for_particles(frames.numbers.front(), [&](std::size_t /*id*/, const Particle& particle) {
    sink.write_bytes_of(particle.position - low);
    sink.write_bytes_of(2 * particle.radius);
  });
  sink.close();
}

void write_xyzd_info(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  double largest_radius = 0;
  double filled = 0;
  trajectory.for_particles(frames.numbers.front(), [&](std::size_t /*id*/, const Particle& particle) {
    largest_radius = std::max(largest_radius, particle.radius);
    filled += ball_volume(particle.radius, 3);
  });
  const Vec3 size = packing_box(trajectory.bounds(frames.numbers.front()), trajectory.box().dimensions, largest_radius);
  // Two equal porosities say that the diameters need no scaling.
  sink.print(
      "N: {0}\n Dimensions: {1}\n Theoretical Porosity: {2}\nFinal Porosity: {2} (Tolerance: 1.000000)\n"
      "Total Simulation Time: 0.000000\nTotal Iterations: 0\n",
      trajectory.size(frames.numbers.front()), fmt::join(size, " "), 1 - filled / volume_of(size, 3));
  sink.close();
}

}  // namespace carom
