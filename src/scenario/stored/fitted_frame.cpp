#include "scenario/stored/fitted_frame.hpp"

#include "particles/start/occupied_spacing.hpp"

namespace carom {

double spacing_in(const FittedFrame& frame, bool fall) {
  StartRecipe recipe{.given = {.box = frame.box, .particles = frame.particles}};
  if (frame.has_radii) return occupied_spacing(recipe, fall);
  // The estimate never falls below the diameter, which thus only has to keep coinciding points from giving zero.
  const double radius = even_spacing(recipe) / 2000;
  for (Particle& particle : recipe.given.particles) particle.radius = radius;
  return occupied_spacing(recipe, false);
}

}  // namespace carom
