// HOOMD stores a particle's rotation as two quaternions: the orientation q, and P = 2 q (0, L), where L is the angular
// momentum along the particle's principal axes. See "Quaternions for angular momentum" in HOOMD-blue's manual.
#include "formats/gsd/spins.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "core/vector_math.hpp"

namespace carom {
namespace {

struct Quaternion {
  double real = 1;
  Vec3 imaginary{};

  /// An absent chunk gives the quaternion 1, which is the schema's default orientation.
  static Quaternion in_row(std::span<const double> chunk, std::size_t row) {
    if (chunk.empty()) return {};
    return {chunk[4 * row], {chunk[4 * row + 1], chunk[4 * row + 2], chunk[4 * row + 3]}};
  }

  [[nodiscard]] Quaternion conjugate() const { return {real, imaginary * -1.0}; }

  [[nodiscard]] Quaternion times(const Quaternion& other) const {
    return {real * other.real - dot(imaginary, other.imaginary),
            other.imaginary * real + imaginary * other.real + cross(imaginary, other.imaginary)};
  }

  [[nodiscard]] Vec3 rotated(const Vec3& vector) const { return times({0, vector}).times(conjugate()).imaginary; }
};

}  // namespace

void read_gsd_spins(const GsdFile& gsd, std::uint64_t frame, const std::string& name, StartFile& file) {
  const std::size_t rows = file.particles.size();
  const std::vector<double> momenta = gsd.numbers("particles/angmom", frame, rows, 4);
  if (std::ranges::all_of(momenta, [](double part) { return part == 0; })) return;
  const std::vector<double> orientations = gsd.numbers("particles/orientation", frame, rows, 4);
  std::vector<double> moments = gsd.numbers("particles/moment_inertia", frame, rows, 3);
  moments.resize(3 * rows);

  bool lacks_moments = false;
  for (std::size_t row = 0; row < rows; ++row) {
    const Quaternion orientation = Quaternion::in_row(orientations, row);
    const Vec3 momentum = orientation.conjugate().times(Quaternion::in_row(momenta, row)).imaginary * 0.5;
    const Particle& particle = file.particles[row];
    Vec3 spin{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // HOOMD does not turn a particle about an axis whose moment is zero.
      const double moment = moments[3 * row + axis];
      if (moment > 0) spin[axis] = momentum[axis] / moment;
      file.add_inertia(moment / (particle.mass * particle.radius * particle.radius));
    }
    lacks_moments = lacks_moments || (spin == Vec3{} && momentum != Vec3{});
    file.set_spin(row, orientation.rotated(spin));
  }
  if (lacks_moments)
    file.notes.push_back(name + ": ignoring the angmom of particles that have no moment_inertia, as HOOMD does");
}

}  // namespace carom
