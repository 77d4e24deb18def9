#pragma once

#include "formats/writers.hpp"

namespace carom {

/// Prints the columns that the rows of extended XYZ files and LAMMPS dumps have in common: position, velocity, image,
/// radius, mass and spin. Velocity, image and spin appear only if every chosen frame has them, so that all frames of a
/// file have the same columns.
struct MotionColumns {
  explicit MotionColumns(const ChosenFrames& frames)
      : has_velocity(frames.have("velocity")), has_image(frames.have("image")), has_spin(frames.offer_spins()) {}

  static void print_three(const auto& values, Sink& sink) { sink.print(" {} {} {}", values[0], values[1], values[2]); }

  void print(const Particle& particle, const Vec3& spin, Sink& sink) const {
    print_three(particle.position, sink);
    if (has_velocity) print_three(particle.velocity, sink);
    if (has_image) print_three(particle.image, sink);
    sink.print(" {} {}", particle.radius, particle.mass);
    if (has_spin) print_three(spin, sink);
  }

  bool has_velocity;
  bool has_image;
  bool has_spin;
};

}  // namespace carom
