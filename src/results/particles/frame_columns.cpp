#include "results/particles/frame_columns.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "particles/state/state.hpp"

namespace carom {

void FrameColumns::read(const ParticleEngine& simulation, const FrameFields& fields, std::size_t first,
                        std::size_t count) {
  const std::size_t present = std::min(count, simulation.size() - std::min(first, simulation.size()));
  const auto prepare = [&](auto& column, bool is_wanted, std::size_t width, auto if_empty) {
    column.resize(is_wanted ? width * count : 0);
    if (is_wanted) std::ranges::fill(std::span(column).subspan(width * present), if_empty);
  };
  constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
  prepare(position, fields.position, 3, no_number);
  prepare(velocity, fields.velocity, 3, no_number);
  prepare(angular_velocity, fields.angular_velocity, 3, no_number);
  prepare(image, fields.image, 3, 0);
  prepare(radius, fields.radius, 1, no_number);
  prepare(id, fields.identity, 1, no_particle);
  prepare(mass, fields.mass_and_species, 1, no_number);
  prepare(species, fields.mass_and_species, 1, no_particle);
  if (!fields.has_any() || present == 0) return;

  const State& state = simulation.state();
  simulation.for_particles(first, present, [&](std::size_t in_all, const Particle& particle) {
    const std::size_t row = in_all - first;
    if (fields.position) std::ranges::copy(particle.position, &position[3 * row]);
    if (fields.velocity) std::ranges::copy(particle.velocity, &velocity[3 * row]);
    if (fields.angular_velocity)
      std::ranges::copy(spin_now(state, simulation.id_in_row(in_all)), &angular_velocity[3 * row]);
    if (fields.image) std::ranges::copy(particle.image, &image[3 * row]);
    if (fields.radius) radius[row] = particle.radius;
    if (fields.identity) id[row] = label_of(state, simulation.id_in_row(in_all));
    if (!fields.mass_and_species) return;
    mass[row] = particle.mass;
    species[row] = particle.species;
  });
}

}  // namespace carom
