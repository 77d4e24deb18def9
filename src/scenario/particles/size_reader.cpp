#include "scenario/particles/size_reader.hpp"

#include <fmt/format.h>

#include "particles/validation/validation.hpp"
#include "scenario/schema/distribution_reader.hpp"

namespace carom {

SizeReader::SizeReader(const Setting& radius, const StartRecipe& recipe, std::size_t species)
    : radius_(radius), species_(species) {
  if (radius.value().as<Value::Table>() == nullptr) return;
  seed_ = recipe.seed_for_reading();
  distribution_ = read_distribution(radius);
  if (distribution_->kind != Distribution::Kind::lognormal && !(distribution_->a > 0)) {
    radius.refuse("radii must be positive. Use a first number above 0");
  }
}

double SizeReader::radius_of(std::size_t particle) const {
  if (!distribution_) return radius_.real();
  RandomStream random(seed_, Purpose::radius, particle, species_);
  // A normal distribution reaches down to zero, and one tiny ball would slow the whole run, so radii under a hundredth
  // of the mean are drawn again.
  const double least = distribution_->kind == Distribution::Kind::normal ? distribution_->a / 100 : 0;
  double radius = distribution_->draw(random);
  while (radius < least) radius = distribution_->draw(random);
  if (radius >= smallest_magnitude && radius <= largest_magnitude) return radius;
  radius_.refuse(fmt::format("it gave the radius {:g}. Use one that stays within {:g} to {:g}", radius,
                             smallest_magnitude, largest_magnitude));
}

}  // namespace carom
