#include "scenario/particles/headcount.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// For how long the balls of a source pile up. Where there is a sink, the number is taken to settle within thirty
/// crossings of the box.
double filling_time(const Stage& stage, const ParticleSource& source, const Box& box) {
  if (!has_sinks(stage.conditions)) return stage.expected_duration;
  const double side = longest_side(box.size, box.dimensions);
  const double speed = std::sqrt(dot(source.velocity, source.velocity)) + source.speed +
                       std::sqrt(source.temperature / source.mass) +
                       std::sqrt(std::sqrt(dot(stage.gravity, stage.gravity)) * side);
  return speed > 0 ? std::min(stage.expected_duration, 30 * side / speed) : stage.expected_duration;
}

}  // namespace

double likely_most_particles(const StartRecipe& recipe, std::span<const Stage> stages) {
  const Box box = recipe.whole_box();
  double added = 0;
  double most_that_fit = 0;
  for (const Stage& stage : stages) {
    for (const ParticleSource& source : stage.conditions.sources) {
      if (!(source.rate > 0) || source.radii.empty()) continue;
      double volume = 0;
      for (const double radius : source.radii) volume += ball_volume(radius, box.dimensions);
      volume /= static_cast<double>(source.radii.size());
      added += source.rate * filling_time(stage, source, box);
      most_that_fit = std::max(most_that_fit, volume_of(box.size, box.dimensions) / volume);
    }
  }
  return recipe.particle_count() + std::ceil(std::min(added, most_that_fit));
}

double likely_frame_bytes(const StartRecipe& recipe, const Stage& stage) {
  FrameFields fields = stage.fields;
  fields.follow(stage.conditions, recipe.differs_in_kind());
  return fields.frame_bytes(std::max(likely_most_particles(recipe, std::span(&stage, 1)), 1.0));
}

}  // namespace carom
