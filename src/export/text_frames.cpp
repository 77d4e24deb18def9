// Extended XYZ and LAMMPS' dumps: a header and then a line for each particle, frame after frame.
#include <algorithm>
#include <array>
#include <vector>

#include "export/formats.hpp"

namespace carom {
namespace {

/// How many bytes at the start of `text` some reader would take for a space, a quote or a comment.
std::size_t troublesome_bytes(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first <= ' ' || first == 0x7f || std::string_view("\"'#%\\").find(text.front()) != std::string_view::npos)
    return 1;
  constexpr std::array<std::string_view, 7> wide_spaces{"\u0085", "\u00a0", "\u1680", "\u2028",
                                                        "\u2029", "\u205f", "\u3000"};
  for (const std::string_view space : wide_spaces) {
    if (text.starts_with(space)) return space.size();
  }
  const std::string_view letter = text.substr(0, 3);
  return (letter >= "\u2000" && letter <= "\u200a") || letter == "\u202f" ? letter.size() : 0;
}

/// A column cannot be quoted, so such bytes are written as in a URL.
std::string as_one_word(std::string_view name) {
  std::string word = name.empty() ? "%00" : "";
  for (std::size_t at = 0, escaped_until = 0; at < name.size(); ++at) {
    escaped_until = std::max(escaped_until, at + troublesome_bytes(name.substr(at)));
    word +=
        at < escaped_until ? fmt::format("%{:02X}", static_cast<unsigned char>(name[at])) : std::string(1, name[at]);
  }
  return word;
}

/// The columns that both formats share.
struct MotionColumns {
  explicit MotionColumns(const ChosenFrames& frames)
      : has_velocity(frames.have("velocity")), has_image(frames.have("image")) {}

  void print(const Particle& particle, Sink& sink) const {
    const auto print_three = [&](const auto& values) { sink.print(" {} {} {}", values[0], values[1], values[2]); };
    print_three(particle.position);
    if (has_velocity) print_three(particle.velocity);
    if (has_image) print_three(particle.image);
    sink.print(" {} {}", particle.radius, particle.mass);
  }

  bool has_velocity;
  bool has_image;
};

}  // namespace

void write_xyz(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  const Box& box = trajectory.box();
  const MotionColumns columns(frames);
  std::vector<std::string> names(trajectory.species_names().size());
  std::ranges::transform(trajectory.species_names(), names.begin(), as_one_word);
  const auto flag = [&](int axis) { return box.boundary[axis] == Boundary::periodic ? 'T' : 'F'; };

  for (const std::size_t frame : frames.numbers) {
    // ASE needs a chemical symbol as the species, and X is none in particular. OVITO goes by the type before it.
    sink.print(
        "{}\nLattice=\"{} 0 0 0 {} 0 0 0 {}\" Properties=type:I:1:species:S:1:pos:R:3{}{}:radius:R:1:masses:R:1:"
        "type_name:S:1 pbc=\"{} {} {}\" Time={:#}\n",
        trajectory.size(), box.size[0], box.size[1], box.size[2], columns.has_velocity ? ":velo:R:3" : "",
        columns.has_image ? ":image:I:3" : "", flag(0), flag(1), flag(2), trajectory.time(frame));
    trajectory.for_particles(frame, [&](std::size_t /*id*/, const Particle& particle) {
      sink.print("{} X", particle.species + 1);
      columns.print(particle, sink);
      sink.print(" {}\n", names[particle.species]);
    });
  }
  sink.close();
}

void write_lammps_dump(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  const Box& box = trajectory.box();
  const MotionColumns columns(frames);
  // In two dimensions, LAMMPS has a periodic slab around z = 0.
  const bool is_slab = box.dimensions == 2;
  const auto flags = [&](int axis) {
    return box.boundary[axis] == Boundary::periodic || (axis == 2 && is_slab) ? "pp" : "ff";
  };
  for (const std::size_t frame : frames.numbers) {
    sink.print("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS {} {} {}\n0 {}\n0 {}\n{} {}\n", frame,
               trajectory.size(), flags(0), flags(1), flags(2), box.size[0], box.size[1], is_slab ? -0.5 : 0,
               is_slab ? 0.5 : box.size[2]);
    sink.print("ITEM: ATOMS id type x y z{}{} radius mass\n", columns.has_velocity ? " vx vy vz" : "",
               columns.has_image ? " ix iy iz" : "");
    trajectory.for_particles(frame, [&](std::size_t id, const Particle& particle) {
      sink.print("{} {}", id + 1, particle.species + 1);
      columns.print(particle, sink);
      sink.write("\n");
    });
  }
  sink.close();
}

}  // namespace carom
