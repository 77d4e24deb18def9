#include "results/particles/frame_columns.hpp"

#include <algorithm>

#include "particles/state/state.hpp"

namespace carom {

void FrameColumns::read(const ParticleEngine& simulation, const FrameFields& fields, std::size_t first,
                        std::size_t count) {
  position.resize(fields.position ? 3 * count : 0);
  velocity.resize(fields.velocity ? 3 * count : 0);
  angular_velocity.resize(fields.angular_velocity ? 3 * count : 0);
  image.resize(fields.image ? 3 * count : 0);
  radius.resize(fields.radius ? count : 0);
  if (!fields.has_any()) return;

  const State& state = simulation.state();
  simulation.for_particles(first, count, [&](std::size_t id, const Particle& particle) {
    const std::size_t row = id - first;
    if (fields.position) std::ranges::copy(particle.position, &position[3 * row]);
    if (fields.velocity) std::ranges::copy(particle.velocity, &velocity[3 * row]);
    if (fields.angular_velocity) std::ranges::copy(spin_now(state, id), &angular_velocity[3 * row]);
    if (fields.image) std::ranges::copy(particle.image, &image[3 * row]);
    if (fields.radius) radius[row] = particle.radius;
  });
}

}  // namespace carom
