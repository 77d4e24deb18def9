// Writes extended XYZ, as specified in https://github.com/libAtoms/extxyz. Each frame's comment line gives the box, the
// boundary, the time and the names of the columns. ASE and OVITO expect different columns, so the species and the
// images are written in more than one way.
#include "core/vector_math.hpp"
#include "formats/motion_columns.hpp"
#include "formats/text/name_words.hpp"

namespace carom {

void write_xyz(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  const Box& box = trajectory.box();
  const MotionColumns columns(frames);
  const std::vector<std::string> names = as_words(trajectory.species_names());
  const auto flag = [&](int axis) { return box.boundary[axis] == Boundary::periodic ? 'T' : 'F'; };

  for (const std::size_t frame : frames.numbers) {
    const auto [low, high] = trajectory.bounds(frame);
    const Vec3 size = high - low;
    const Box tilted = trajectory.box(frame);
    const std::vector<std::int32_t> ids = trajectory.ids(frame);
    sink.print("{}\nLattice=\"{} 0 0 {} {} 0 0 0 {}\"", ids.size(), size[0], tilted.tilt, size[1], size[2]);
    if (low != Vec3{}) sink.print(" Origin=\"{} {} {}\"", low[0], low[1], low[2]);
    // ASE needs a chemical symbol as the species, and X is none in particular. OVITO goes by the type before it, and
    // knows images and spins only by the names map_shift and omega.
    sink.print(
        " Properties=type:I:1:species:S:1:pos:R:3{}{}:radius:R:1:masses:R:1{}:type_name:S:1{}{} pbc=\"{} {} {}\" "
        "Time={:#} dimensions={}\n",
        columns.has_velocity ? ":velo:R:3" : "", columns.has_image ? ":image:I:3" : "",
        columns.has_spin ? ":omega:R:3" : "", columns.has_image ? ":map_shift:I:3" : "",
        trajectory.changes_number() ? ":id:I:1" : "", flag(0), flag(1), flag(2), trajectory.time(frame),
        box.dimensions);
    trajectory.for_particles_with_spins(frame, [&](std::size_t row, const Particle& stored, const Vec3& spin) {
      const Particle particle = in_leaning_cell(stored, tilted);
      sink.print("{} X", particle.species + 1);
      columns.print(particle, spin, sink);
      sink.print(" {}", names[particle.species]);
      if (columns.has_image) MotionColumns::print_three(particle.image, sink);
      if (trajectory.changes_number()) sink.print(" {}", ids[row]);
      sink.write("\n");
    });
  }
  sink.close();
}

}  // namespace carom
