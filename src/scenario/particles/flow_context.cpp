#include "scenario/particles/flow_context.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/open_room.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

double mean_radius_of(const ParticleSource& source) {
  return std::accumulate(source.radii.begin(), source.radii.end(), 0.0) / static_cast<double>(source.radii.size());
}

/// The first source that makes new balls, or null.
const ParticleSource* first_with_rate(std::span<const Stage> stages) {
  for (const Stage& stage : stages) {
    for (const ParticleSource& source : stage.conditions.sources) {
      if (source.rate > 0) return &source;
    }
  }
  return nullptr;
}

/// The start's particles and all that the sources make, but no more of those than would fill the box.
std::size_t most_particles_after(std::span<const Stage> stages, const AnalysisSubject& subject) {
  double made = 0;
  double radius = never;
  for (const Stage& stage : stages) {
    for (const ParticleSource& source : stage.conditions.sources) {
      if (source.rate == 0) continue;
      made += std::ceil(source.rate * stage.expected_duration);
      radius = std::min(radius, mean_radius_of(source));
    }
  }
  const double fit = volume_of(subject.box.size, subject.box.dimensions) / ball_volume(radius, subject.box.dimensions);
  const double most = static_cast<double>(subject.particles) + std::min(made, fit);
  return static_cast<std::size_t>(std::clamp(most, 1.0, static_cast<double>(max_particles)));
}

}  // namespace

void add_flow(const StartRecipe& recipe, std::span<const Stage> stages, AnalysisContext& context) {
  AnalysisSubject& subject = context.subject;
  context.flow.add_stage(subject.box, context.gravity, context.conditions);
  context.obstacles_take_room = take_room(recipe.given.obstacles) && recipe.defaults != Defaults::of_format_1;
  for (const Stage& stage : stages) subject.note_travelling_walls(stage.conditions);
  subject.particles = static_cast<std::size_t>(recipe.particle_count());
  if (subject.particles > 0 && std::ranges::none_of(stages, changes_number, &Stage::conditions)) return;
  subject.most_particles = most_particles_after(stages, subject);
  if (subject.particles > 0) return;
  // How closely the sources' balls will pack is not known. A guess from their number would make the bins depend on
  // when the run ends, so they are taken to be two diameters apart.
  if (const ParticleSource* const source = first_with_rate(stages)) context.diameter = 2 * mean_radius_of(*source);
  context.spacing = [diameter = context.diameter] { return 2 * diameter; };
}

}  // namespace carom
