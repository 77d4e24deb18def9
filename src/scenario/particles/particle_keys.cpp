#include "scenario/particles/particle_keys.hpp"

#include <array>

#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/analysis_reader.hpp"
#include "scenario/particles/material_keys.hpp"
#include "scenario/particles/obstacle_keys.hpp"
#include "scenario/particles/source_reader.hpp"

namespace carom {

std::vector<Key> particle_keys() {
  using enum Key::Type;
  using enum Key::Form;
  constexpr double tiny = smallest_magnitude;
  constexpr double huge = largest_magnitude;
  constexpr double most = max_particles;
  const std::vector<std::string> placements{"auto", "random", "lattice", "grow"};

  // clang-format off
  static const std::vector<Key> system_keys{
      {.path = "measure_from", .lowest = 0, .otherwise = "where the transient ends",
       .help = "Averages and analyses start here, counted from the stage's start."},

      {.path = "box", .type = table, .preset = "{}",
       .help = "Needs `size`, `packing_fraction` or both, unless a start file or a container gives the box."},
      {.path = "box.dimensions", .type = integer, .lowest = 2, .highest = 3, .otherwise = "as the vectors given, else 2",
       .help = "2 gives disks, and 3 gives spheres."},
      {.path = "box.size", .form = list, .lowest = tiny, .highest = huge, .otherwise = "the file's, else a square or cube",
       .mistaken_for = {"box.length", "box.side", "box.edges"},
       .help = "The lengths of the sides. The box's lowest corner is the origin."},
      {.path = "box.packing_fraction", .lowest = 0, .highest = 1, .excludes_lowest = true,
       .mistaken_for = {"box.density", "box.volume_fraction", "box.area_fraction", "box.phi"},
       .help = "The fraction of the open volume that particles fill. The box is scaled to it, so `size` gives only the shape."},
      {.path = "box.boundary", .type = text, .form = one_or_list, .choices = {"periodic", "walls"},
       .otherwise = R"(the file's, else `"periodic"`)",
       .mistaken_for = {"box.periodic", "box.pbc", "box.walls"},
       .help = "One kind of boundary for all axes, or one for each."},
      {.path = "box.gravity", .form = list, .lowest = -huge, .highest = huge, .otherwise = "none",
       .help = "The acceleration of every particle. Along a periodic axis, it drives a flow."},
      {.path = "box.shear_rate", .lowest = -huge, .highest = huge, .otherwise = "0",
       .mistaken_for = {"box.shear", "box.strain_rate", "shear_rate", "shear"},
       .help = "Lees-Edwards shear: the flow along x is `shear_rate` (y − height / 2). Both axes must be periodic."},
      {.path = "box.drag", .lowest = 0, .highest = huge, .otherwise = "0",
       .mistaken_for = {"box.damping", "box.friction", "box.viscosity", "collisions.drag", "species.drag"},
       .help = "Velocities and spins decay as exp(-`drag` t) between collisions. It cannot act under gravity."},

      {.path = "species", .type = table, .form = list,
       .help = "One table for each kind of particle."},
      {.path = "species.name", .type = text, .otherwise = "its index",
       .help = "Stored in the result, and matched to a start file's species."},
      {.path = "species.count", .type = integer, .lowest = 0, .highest = most,
       .otherwise = "from `positions`, `cells` or the file",
       .mistaken_for = {"species.number", "species.n", "species.N"},
       .help = "The number of particles, before `start.replicate` copies them."},
      {.path = "species.radius", .lowest = tiny, .highest = huge, .may_be_drawn = true, .otherwise = "the file's, else 0.5",
       .mistaken_for = {"species.size", "species.diameter", "species.sigma"},
       .help = "The radius of each particle."},
      {.path = "species.radius.uniform", .form = list,
       .help = "`[least, greatest]` of uniformly distributed radii."},
      {.path = "species.radius.normal", .form = list,
       .help = "`[mean, standard deviation]`. A radius under a hundredth of the mean is drawn again."},
      {.path = "species.radius.lognormal", .form = list,
       .help = "`[mu, sigma]` of ln(radius); the median radius is e^mu."},
      {.path = "species.mass", .lowest = tiny * tiny, .highest = huge * huge, .otherwise = "the file's, else 1",
       .excludes = "density",
       .help = "The mass of each particle."},
      {.path = "species.density", .lowest = 0, .excludes_lowest = true,
       .help = "The mass for each unit of area or volume, instead of `mass`."},
      {.path = "species.region", .type = table, .otherwise = "the box", .excludes = "positions",
       .help = "The balls start wholly inside this cuboid or ball."},
      {.path = "species.region.from", .form = list, .excludes = "center",
       .help = "A cuboid's lowest corner."},
      {.path = "species.region.to", .form = list, .excludes = "radius",
       .help = "The cuboid's highest corner."},
      {.path = "species.region.center", .form = list,
       .help = "A round region's centre."},
      {.path = "species.region.radius", .lowest = tiny, .highest = huge,
       .help = "The round region's radius."},
      {.path = "species.positions", .form = list_of_lists, .excludes = "cells",
       .help = "The centres, instead of a placement."},
      {.path = "species.placement", .type = text, .choices = placements, .otherwise = "`start.placement`",
       .excludes = "positions",
       .help = "Overrides `start.placement` for this species."},
      {.path = "species.cells", .type = integer, .form = list, .lowest = 1, .highest = most,
       .help = "A perfect lattice for this species, in its region."},
      {.path = "species.temperature", .lowest = 0, .highest = huge * huge, .otherwise = "as in `[start]`",
       .excludes = "speed",
       .help = "Overrides `start.temperature` for this species."},
      {.path = "species.speed", .lowest = 0, .highest = huge,
       .help = "Overrides `start.speed` for this species."},
      {.path = "species.velocity", .form = list, .lowest = -huge, .highest = huge, .otherwise = "none",
       .help = "A drift, added to every particle's velocity. Set the temperature to 0 for no other motion."},
      {.path = "species.spin", .form = one_or_list, .lowest = -huge, .highest = huge, .otherwise = "the file's, else 0",
       .mistaken_for = {"species.angular_velocity", "species.omega"},
       .help = "Each particle's angular velocity at the start: a vector for spheres, and one number for disks, anticlockwise."},
      {.path = "species.inertia", .lowest = smallest_inertia, .highest = largest_inertia,
       .otherwise = "1/2 for disks, 2/5 for spheres", .mistaken_for = {"species.moment_of_inertia"},
       .help = "The moment of inertia over m r²."},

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
       .help = "CSV, XYZ, LAMMPS, GSD, H5MD, DynamO, .sph or .xyzd; relative to the scenario."},
      {.path = "start.frame", .type = integer, .otherwise = "-1",
       .help = "Which frame of the start file to use, from 0; a negative number counts from the end."},
      {.path = "start.origin", .form = list, .otherwise = "the file's, else 0",
       .mistaken_for = {"box.origin", "box.center", "start.center"},
       .help = "The place of the box's lowest corner, in the start file's coordinates."},
      {.path = "start.regrow", .type = flag, .otherwise = "`false`",
       .help = "If given positions overlap, moves the balls just far enough apart."},
      {.path = "start.wrap", .type = flag, .otherwise = "`true` for a file other than CSV",
       .help = "Moves given positions into the box by whole periods."},
      {.path = "start.replicate", .type = integer, .form = list, .lowest = 1, .highest = most,
       .otherwise = "1 along each axis",
       .help = "Copies of the box and its particles along each periodic axis."},
  };
  static const std::vector<Key> driving_keys{
      {.path = "thermostat", .type = table,
       .help = "Without this table, there is no thermostat."},
      {.path = "thermostat.kind", .type = text, .choices = {"andersen", "langevin", "rescale", "none"}, .preset = R"("andersen")",
       .help = "Andersen's draws new velocities at random times, Langevin's adds friction and noise, and rescaling scales them all at once."},
      {.path = "thermostat.temperature", .lowest = tiny * tiny, .highest = huge * huge, .otherwise = "the start's, or 1 from rest",
       .help = "The temperature that the thermostat holds."},
      {.path = "thermostat.rate", .lowest = tiny, .highest = huge, .otherwise = "the thermal speed over the mean spacing",
       .mistaken_for = {"thermostat.frequency", "thermostat.interval"},
       .help = "How often the thermostat acts on each particle in a unit of time; for Langevin's, the friction coefficient."},

      {.path = "wall", .type = table, .form = list,
       .help = "One table for each wall that is thermal, moves, absorbs or has a material of its own."},
      {.path = "wall.side", .type = text, .choices = {"x-", "x+", "y-", "y+", "z-", "z+"}, .required = true,
       .help = R"(Which wall; `"y-"` is the one at y = 0.)"},
      {.path = "wall.temperature", .lowest = 0, .highest = huge * huge, .excludes_lowest = true, .excludes = "amplitude",
       .help = "Makes the wall thermal: balls leave it as if from a gas at this temperature."},
      {.path = "wall.amplitude", .lowest = -huge, .highest = huge,
       .help = "Makes the wall vibrate: it is displaced by `amplitude` sin(2π `frequency` t) along its axis."},
      {.path = "wall.frequency", .lowest = 0, .highest = huge,
       .help = "The frequency of the vibration, in cycles for each unit of time."},
      {.path = "wall.velocity", .form = list, .lowest = -huge, .highest = huge, .otherwise = "at rest", .mistaken_for = {"wall.speed"},
       .help = "The part along the wall's axis moves it. The rest slides it, which a rough or thermal wall passes on."},
      {.path = "wall.pressure", .lowest = 0, .highest = huge * huge, .excludes_lowest = true, .mistaken_for = {"box.pressure"},
       .help = "The wall moves until it bears this pressure, on average."},
      {.path = "wall.absorbs", .type = flag, .otherwise = "`false`", .mistaken_for = {"wall.absorb", "wall.sink", "wall.open"},
       .help = "A ball that touches the wall leaves the system."},
  };
  static const std::vector<Key> stage_keys{
      {.path = "stage", .type = table, .form = list,
       .help = "One table for each stage. They run in order, and replace `t_end`."},
      {.path = "stage.duration", .lowest = 0,
       .mistaken_for = {"stage.t_end", "stage.time"},
       .help = "How long the stage lasts. With `until` too, whichever comes first ends it."},
      {.path = "stage.until", .type = table,
       .help = "Ends a stage of growth when a target is reached."},
      {.path = "stage.until.packing_fraction", .lowest = 0, .excludes_lowest = true,
       .help = "The growth ends at exactly this packing fraction."},
      {.path = "stage.until.compressibility", .lowest = 1, .highest = 1e12, .excludes_lowest = true,
       .help = "The growth ends when Z = PV / NT first exceeds this; 1e6 means jammed."},
      {.path = "stage.growth_rate", .otherwise = "0",
       .help = "Radii grow as r (1 + rate t), at a held temperature; negative shrinks."},
      {.path = "stage.set", .type = sweep,
       .mistaken_for = {"stage.gravity", "stage.shear_rate", "stage.obstacle", "stage.source",
                        "stage.restitution", "stage.temperature", "stage.thermostat",
                        "stage.collisions", "stage.wall", "stage.pair", "stage.output", "stage.measure_from", "stage.analysis"},
       .help = "Changes gravity, shear, drag, collisions, pairs, thermostat, walls, obstacles, sources, output or `measure_from`, for later stages too. An `analysis` runs in this stage alone."},
  };
  static const std::vector<Key> output_keys{
      {.path = "output", .type = table, .preset = "{}",
       .help = "The first frame and each stage's last are always written."},
      {.path = "output.frame_interval", .lowest = 0, .otherwise = "100 frames a stage, fewer to stay under 1 GB; 0 with `until`",
       .follows_t_end = true, .excludes = "frame_times",
       .mistaken_for = {"output.interval", "output.frames", "output.every"},
       .help = "Time between frames; 0 gives the first and last only."},
      {.path = "output.frame_times", .form = list, .lowest = 0, .excludes = "log_frames",
       .help = "The times of the frames, instead of an interval."},
      {.path = "output.log_frames", .type = table, .excludes = "frame_interval",
       .help = "Logarithmically spaced frames, up to the stage's end."},
      {.path = "output.log_frames.first", .lowest = 0, .excludes_lowest = true, .otherwise = "the stage's length / 10000",
       .follows_t_end = true, .help = "The time of the first frame after time 0."},
      {.path = "output.log_frames.count", .type = integer, .lowest = 1, .highest = 1e6, .preset = "50",
       .help = "The number of frames, besides the one at time 0."},
      {.path = "output.fields", .type = text, .form = list, .choices = {"position", "velocity", "image", "angular_velocity"},
       .otherwise = "all, but `angular_velocity` only with spin or friction",
       .help = "What a frame holds of each particle; `[]` keeps observables only."},
      {.path = "output.precision", .type = text, .choices = {"double", "single"}, .preset = R"("double")",
       .help = "The precision of positions and velocities in frames."},
      {.path = "output.track", .type = table,
       .help = "Stores the unwrapped positions of a few particles more often than frames."},
      {.path = "output.track.species", .type = text, .form = one_or_list, .required = true,
       .help = "The name or index of each species to follow."},
      {.path = "output.track.interval", .lowest = 0, .otherwise = "the stage's length / 1000",
       .follows_t_end = true, .help = "The time between samples of the tracked particles."},
      {.path = "output.events", .type = flag, .preset = "false",
       .help = "Stores every event, in time order."},
      {.path = "output.checkpoint_seconds", .lowest = 0, .preset = "300.0",
       .help = "Wall-clock seconds between checkpoints; 0 writes one only when the run is stopped."},
  };
  // clang-format on
  static const std::array contact_keys{collision_keys(), surface_material_keys("wall"),
                                       surface_material_keys("obstacle")};
  const auto& [of_pairs, of_walls, of_obstacles] = contact_keys;
  static const std::vector<Key> of_shapes = obstacle_keys();
  static const std::vector<Key> of_sources = source_keys();
  const std::vector<Key> of_analyses = analysis_keys();
  std::vector<Key> keys;
  for (const auto* part : {&system_keys, &of_pairs, &driving_keys, &of_walls, &of_shapes, &of_obstacles, &of_sources,
                           &stage_keys, &of_analyses, &output_keys})
    keys.insert(keys.end(), part->begin(), part->end());
  return keys;
}

}  // namespace carom
