// Writes LAMMPS text dumps and data files, as described under "dump" and "read_data" in https://docs.lammps.org. A dump
// holds many frames, and a data file one, here in the atom style "sphere", or its hybrid with "bond". Both count ids
// and types from 1. What Carom needs for a start, but other programs would not accept, such as the species' names, goes
// into comments.
#include <fmt/ranges.h>

#include "formats/file_bonds.hpp"
#include "formats/motion_columns.hpp"
#include "formats/text/name_words.hpp"
#include "particles/state/bond_graph.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// LAMMPS expects a two-dimensional box to be a periodic slab around z = 0.
Bounds lammps_bounds(const Trajectory& trajectory, std::size_t frame) {
  Bounds bounds = trajectory.bounds(frame);
  if (trajectory.box().dimensions == 2) {
    bounds.low[2] = -0.5;
    bounds.high[2] = 0.5;
  }
  return bounds;
}

char boundary_flag(const Box& box, int axis) { return axis < box.dimensions && is_walled(box, axis) ? 'f' : 'p'; }

/// A triclinic dump gives the cuboid around the leaning cell, and one of the tilts xy, xz and yz on each line.
void print_dump_box(const Box& box, Bounds bounds, bool is_triclinic, Sink& sink) {
  sink.print("ITEM: BOX BOUNDS {0}{1}{1} {2}{2} {3}{3}\n", is_triclinic ? "xy xz yz " : "", boundary_flag(box, 0),
             boundary_flag(box, 1), boundary_flag(box, 2));
  (box.tilt < 0 ? bounds.low : bounds.high)[0] += box.tilt;
  for (int axis = 0; axis < 3; ++axis) {
    sink.print("{} {}", bounds.low[axis], bounds.high[axis]);
    if (is_triclinic) sink.print(" {}", axis == 0 ? box.tilt : 0);
    sink.write("\n");
  }
}

const char* data_style(const std::vector<Bond>& bonds) { return bonds.empty() ? "sphere" : "hybrid sphere bond"; }

/// The style with bonds requires a mass for each type, which the atoms' own then override.
void print_data_bonds(const Trajectory& trajectory, std::size_t frame, const FileBonds& bonds, Sink& sink) {
  std::vector<double> masses(trajectory.species_names().size(), 1);
  trajectory.for_particles(frame, [&](std::size_t /*row*/, const Particle& one) { masses[one.species] = one.mass; });
  sink.write("\nMasses\n\n");
  for (int type = 1; const double mass : masses) sink.print("{} {}\n", type++, mass);
  sink.write("\nBonds\n\n");
  for (std::size_t id = 1; const auto& [first, second, type] : bonds.rows)
    sink.print("{} {} {} {}\n", id++, type + 1, first + std::int64_t{1}, second + std::int64_t{1});
}

/// The rows of a data file. LAMMPS refuses a section that has none.
void print_data_rows(const ChosenFrames& frames, std::size_t frame, const std::vector<Bond>& bonds, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  const std::vector<std::int32_t> ids = trajectory.ids(frame);
  if (ids.empty()) return;
  const Box box = trajectory.box(frame);
  // Molecules count from 1, and LAMMPS takes 0 for an atom that belongs to none.
  std::vector<std::uint32_t> molecules(bonds.empty() ? 0 : ids.size());
  for (std::uint32_t count = 0; const auto [id, from] : BondGraph(bonds, ids.size()).walk())
    molecules[id] = id == from ? ++count : count;
  sink.print("\nAtoms # {}\n\n", data_style(bonds));
  const bool has_image = frames.have("image");
  trajectory.for_particles(frame, [&](std::size_t row, const Particle& stored) {
    const Particle particle = in_leaning_cell(stored, box);
    // The style gives a density, from which LAMMPS computes the mass with a sphere's volume, in two dimensions too.
    sink.print("{} {}", ids[row] + std::int64_t{1}, particle.species + 1);
    if (!bonds.empty()) MotionColumns::print_three(particle.position, sink);
    sink.print(" {} {}", 2 * particle.radius, particle.mass / ball_volume(particle.radius, 3));
    if (bonds.empty()) {
      MotionColumns::print_three(particle.position, sink);
    } else {
      sink.print(" {}", molecules[row]);
    }
    if (has_image) MotionColumns::print_three(particle.image, sink);
    sink.write("\n");
  });
  if (frames.have("velocity")) {
    // The style's rows always hold a spin.
    const bool has_spin = frames.offer_spins();
    sink.write("\nVelocities\n\n");
    trajectory.for_particles_with_spins(frame, [&](std::size_t row, const Particle& particle, const Vec3& spin) {
      sink.print("{} {} {}\n", ids[row] + std::int64_t{1}, fmt::join(particle.velocity, " "),
                 fmt::join(has_spin ? spin : Vec3{}, " "));
    });
  } else {
    frames.note_lost_spins("a LAMMPS data file holds them only beside velocities, which the frame lacks");
  }
}

}  // namespace

void write_lammps_dump(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  const bool is_triclinic = frames.are_tilted();
  const MotionColumns columns(frames);
  // OVITO fails on a column typelabel, and ASE on a column element that holds other than chemical symbols. So the names
  // go at the end of the line ITEM: NUMBER OF ATOMS, which those two, LAMMPS and MDAnalysis all ignore.
  const std::string names = fmt::format("{}", fmt::join(as_words(trajectory.species_names()), " "));
  for (const std::size_t frame : frames.numbers) {
    const std::vector<std::int32_t> ids = trajectory.ids(frame);
    const Box box = trajectory.box(frame);
    sink.print("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS # types {}\n{}\n", frame, names, ids.size());
    print_dump_box(box, lammps_bounds(trajectory, frame), is_triclinic, sink);
    sink.print("ITEM: ATOMS id type x y z{}{} radius mass{}\n", columns.has_velocity ? " vx vy vz" : "",
               columns.has_image ? " ix iy iz" : "", columns.has_spin ? " omegax omegay omegaz" : "");
    trajectory.for_particles_with_spins(frame, [&](std::size_t row, const Particle& particle, const Vec3& spin) {
      sink.print("{} {}", ids[row] + std::int64_t{1}, particle.species + 1);
      columns.print(in_leaning_cell(particle, box), spin, sink);
      sink.write("\n");
    });
  }
  sink.close();
}

void write_lammps_data(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  const std::size_t frame = frames.numbers.front();
  const Box box = trajectory.box(frame);
  const std::string boundary =
      fmt::format("boundary {} {} {}", boundary_flag(box, 0), boundary_flag(box, 1), boundary_flag(box, 2));
  frames.note_walls("a LAMMPS data file",
                    fmt::format("Carom reads them from a comment, and LAMMPS' input needs: {}", boundary));

  const std::vector<Bond> bonds = trajectory.bonds();
  const FileBonds typed = typed_bonds(bonds);

  // The names go in comments, because LAMMPS before 2023 fails on a section Atom Type Labels, and because that section
  // could not hold a name such as "0".
  sink.print("LAMMPS data file written by Carom, at time {}\n\n# dimension {}\n# {}\n# atom_style {}\n",
             trajectory.time(frame), box.dimensions, boundary, data_style(bonds));
  for (int type = 1; const std::string& name : as_words(trajectory.species_names()))
    sink.print("# type {} {}\n", type++, name);
  for (int number = 1; const FileBonds::Type& type : typed.types) sink.print("# bond {} {}\n", number++, type.name);
  sink.print("\n{} atoms\n{} atom types\n", trajectory.size(frame), trajectory.species_names().size());
  if (!bonds.empty()) sink.print("{} bonds\n{} bond types\n", bonds.size(), typed.types.size());
  sink.write("\n");
  const Bounds bounds = lammps_bounds(trajectory, frame);
  for (int axis = 0; axis < 3; ++axis)
    sink.print("{0} {1} {2}lo {2}hi\n", bounds.low[axis], bounds.high[axis], axis_names[axis]);
  if (box.tilt != 0) sink.print("{} 0 0 xy xz yz\n", box.tilt);
  print_data_rows(frames, frame, bonds, sink);
  if (!bonds.empty()) print_data_bonds(trajectory, frame, typed, sink);
  sink.close();
}

}  // namespace carom
