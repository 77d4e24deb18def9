#include "scenario/particles/obstacle_keys.hpp"

#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"

namespace carom {

std::vector<Key> obstacle_keys() {
  using enum Key::Type;
  using enum Key::Form;
  constexpr double huge = largest_magnitude;
  constexpr double most = max_particles;
  // clang-format off
  return {
      {.path = "obstacle", .type = table, .form = list,
       .help = "One table for each fixed shape, or array of them."},
      {.path = "obstacle.shape", .type = text, .choices = {"ball", "segment", "plane", "cylinder", "mesh"}, .required = true,
       .help = "Segments are for two dimensions, and cylinders and meshes for three."},
      {.path = "obstacle.center", .form = list,
       .help = "The centre of a fixed ball."},
      {.path = "obstacle.radius", .lowest = 0, .highest = huge,
       .help = "The radius of a ball or a cylinder."},
      {.path = "obstacle.from", .form = list,
       .help = "One end of a segment, or the centre of one end of a cylinder."},
      {.path = "obstacle.to", .form = list,
       .help = "The other end."},
      {.path = "obstacle.point", .form = list,
       .help = "Any point on a plane."},
      {.path = "obstacle.normal", .form = list,
       .help = "The direction from the plane towards the side where the balls are."},
      {.path = "obstacle.file", .type = text,
       .mistaken_for = {"obstacle.stl", "obstacle.path", "obstacle.mesh"},
       .help = "A mesh's STL file, text or binary; relative to the scenario."},
      {.path = "obstacle.scale", .lowest = smallest_magnitude, .highest = huge, .otherwise = "1",
       .mistaken_for = {"obstacle.unit", "obstacle.units"},
       .help = "Multiplies the coordinates of a mesh; 0.001 turns millimetres into metres."},
      {.path = "obstacle.offset", .form = list, .lowest = -huge, .highest = huge, .otherwise = "none",
       .mistaken_for = {"obstacle.translate", "obstacle.shift", "obstacle.position"},
       .help = "Moves a mesh, after it has been scaled."},
      {.path = "obstacle.inside", .type = flag, .otherwise = "`false`; for a mesh, by where the balls are",
       .mistaken_for = {"obstacle.container", "obstacle.hollow"},
       .help = "Makes a ball, a cylinder or a closed mesh a container, which keeps the balls inside it."},
      {.path = "obstacle.name", .type = text, .otherwise = "none",
       .help = "Stands for its index in paths, as in `obstacle.plug.active`. Several tables may share a name."},
      {.path = "obstacle.active", .type = flag, .otherwise = "`true`",
       .mistaken_for = {"obstacle.enabled", "obstacle.present"},
       .help = "An obstacle that is not active is not there. A stage may change this."},
      {.path = "obstacle.species", .type = text, .form = one_or_list, .otherwise = "all",
       .help = "The species that it acts on, by name or index. The others pass through it."},
      {.path = "obstacle.absorbs", .type = flag, .otherwise = "`false`",
       .mistaken_for = {"obstacle.sink", "obstacle.absorbing"},
       .help = "A ball that touches it leaves the system."},
      {.path = "obstacle.temperature", .lowest = 0, .highest = huge * huge, .otherwise = "0",
       .help = "Above 0, balls leave it as if from a gas at this temperature."},
      {.path = "obstacle.repeat", .type = table,
       .help = "Repeats the obstacle on a regular grid."},
      {.path = "obstacle.repeat.count", .type = integer, .form = list, .lowest = 1, .highest = most, .required = true,
       .help = "The number of copies along each axis."},
      {.path = "obstacle.repeat.step", .form = list, .required = true,
       .help = "The distance between copies along each axis."},
      {.path = "obstacle.repeat.stagger", .type = flag, .preset = "false",
       .help = "Moves every second row half a step along x."},
  };
  // clang-format on
}

}  // namespace carom
