#include "scenario/particle_keys.hpp"

#include "particles/geometry.hpp"
#include "particles/validation.hpp"

namespace carom {

Keys particle_keys() {
  using enum Key::Type;
  using enum Key::Form;
  constexpr double tiny = smallest_magnitude;
  constexpr double huge = largest_magnitude;
  constexpr double most = max_particles;
  const std::vector<std::string> placements{"auto", "random", "lattice"};

  // clang-format off
  static const std::vector<Key> keys{
      {.path = "measure_from", .lowest = 0, .preset = "0.0",
       .help = "Averages start here."},

      {.path = "box", .type = table, .preset = "{}",
       .help = "Needs `size`, `packing_fraction` or both."},
      {.path = "box.dimensions", .type = integer, .lowest = 2, .highest = 3, .otherwise = "as the vectors given, else 2",
       .help = "Disks or spheres."},
      {.path = "box.size", .form = list, .lowest = tiny, .highest = huge, .otherwise = "a square or cube",
       .help = "The box reaches from the origin to here."},
      {.path = "box.packing_fraction", .lowest = 0, .highest = 1, .excludes_lowest = true,
       .help = "Scales `size`, which then gives only the shape."},
      {.path = "box.boundary", .type = text, .form = one_or_list, .choices = {"periodic", "walls"},
       .preset = R"("periodic")",
       .help = "For all axes, or one for each."},
      {.path = "box.gravity", .form = list, .lowest = -huge, .highest = huge, .otherwise = "none",
       .help = "An acceleration, along walled axes only."},

      {.path = "species", .type = table, .form = list,
       .help = "One table for each kind of particle."},
      {.path = "species.name", .type = text, .otherwise = "its index",
       .help = "Stored in the result, and matched to a start file's species."},
      {.path = "species.count", .type = integer, .lowest = 0, .highest = most,
       .otherwise = "from `positions`, `cells` or the file",
       .help = "How many, before `replicate`."},
      {.path = "species.radius", .lowest = tiny, .highest = huge, .otherwise = "the file's, else 0.5",
       .help = "Of each particle."},
      {.path = "species.mass", .lowest = tiny * tiny, .highest = huge * huge, .otherwise = "the file's, else 1",
       .excludes = "density",
       .help = "Of each particle."},
      {.path = "species.density", .lowest = 0, .excludes_lowest = true,
       .help = "Mass for each unit of area or volume, instead of `mass`."},
      {.path = "species.region", .type = table, .otherwise = "the box", .excludes = "positions",
       .help = "The balls start wholly inside this cuboid or ball."},
      {.path = "species.region.from", .form = list, .excludes = "center",
       .help = "A cuboid's lowest corner."},
      {.path = "species.region.to", .form = list, .excludes = "radius",
       .help = "Its highest corner."},
      {.path = "species.region.center", .form = list,
       .help = "A round region's centre."},
      {.path = "species.region.radius", .lowest = tiny, .highest = huge,
       .help = "Its radius."},
      {.path = "species.positions", .form = list_of_lists, .excludes = "cells",
       .help = "The centres, instead of a placement."},
      {.path = "species.placement", .type = text, .choices = placements, .otherwise = "`start.placement`",
       .excludes = "positions",
       .help = "For this species."},
      {.path = "species.cells", .type = integer, .form = list, .lowest = 1, .highest = most,
       .help = "A perfect lattice for this species, in its region."},
      {.path = "species.temperature", .lowest = 0, .highest = huge * huge, .otherwise = "as in `[start]`",
       .excludes = "speed",
       .help = "For this species."},
      {.path = "species.speed", .lowest = 0, .highest = huge,
       .help = "For this species."},
      {.path = "species.velocity", .form = list, .lowest = -huge, .highest = huge, .otherwise = "none",
       .help = "A drift, added last. Set the temperature to 0 to have it alone."},

      {.path = "start", .type = table, .preset = "{}",
       .help = "Positions and velocities at time 0."},
      {.path = "start.placement", .type = text, .choices = placements, .otherwise = R"(`"auto"`)", .excludes = "file",
       .help = "`\"lattice\"` is triangular or fcc, fitted to the count and the box."},
      {.path = "start.cells", .type = integer, .form = list, .lowest = 1, .highest = most, .excludes = "file",
       .help = "A perfect lattice of so many unit cells; sets the count and the box's shape."},
      {.path = "start.temperature", .lowest = 0, .highest = huge * huge, .otherwise = "the file's velocities, else 1",
       .excludes = "speed",
       .help = "Maxwellian velocities at exactly this temperature; 0 is rest."},
      {.path = "start.speed", .lowest = 0, .highest = huge,
       .help = "One speed, in random directions, instead of a temperature."},
      {.path = "start.file", .type = text,
       .help = "A CSV file of particles, relative to the scenario."},
      {.path = "start.wrap", .type = flag, .otherwise = "`false`",
       .help = "Moves given positions into the box by whole periods."},
      {.path = "start.replicate", .type = integer, .form = list, .lowest = 1, .highest = most,
       .otherwise = "1 along each axis",
       .help = "Copies of the box and its particles along each periodic axis."},

      {.path = "output", .type = table, .preset = "{}",
       .help = "The first and last frames are always written."},
      {.path = "output.frame_interval", .lowest = 0, .otherwise = "`t_end` / 100, or more to stay under 1 GB",
       .excludes = "frame_times",
       .help = "Time between frames; 0 gives the first and last only."},
      {.path = "output.frame_times", .form = list, .lowest = 0,
       .help = "The times of the frames, instead of an interval."},
      {.path = "output.fields", .type = text, .form = list, .choices = {"position", "velocity", "image"},
       .preset = R"(["position", "velocity", "image"])",
       .help = "What a frame holds of each particle; `[]` keeps observables only."},
      {.path = "output.precision", .type = text, .choices = {"double", "single"}, .preset = R"("double")",
       .help = "Of positions and velocities in frames."},
  };
  // clang-format on
  return keys;
}

}  // namespace carom
