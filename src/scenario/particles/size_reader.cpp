#include "scenario/particles/size_reader.hpp"

#include <fmt/format.h>

#include "formats/csv/lists.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/schema/distribution_reader.hpp"

namespace carom {
namespace {

Distribution read_power_law(const Setting& list) {
  const std::vector<Setting> numbers = list.elements();
  if (numbers.size() != 3) list.refuse("give the least radius, the greatest and the exponent, as in [0.36, 0.81, -3]");
  const Distribution law{Distribution::Kind::power_law, numbers[0].real(), numbers[1].real(), numbers[2].real()};
  if (!(law.a >= smallest_magnitude && law.a <= law.b && law.b <= largest_magnitude)) {
    list.refuse(fmt::format("give the lower end first, and use radii from {:g} to {:g}", smallest_magnitude,
                            largest_magnitude));
  }
  return law;
}

}  // namespace

SizeReader::SizeReader(const Setting& radius, const StartRecipe& recipe, std::size_t species)
    : radius_(radius), species_(species) {
  if (radius.value().as<Value::Table>() == nullptr) return;
  if (radius.value().as<Value::Table>()->size() != 1)
    radius.refuse("give one of uniform, normal, lognormal, power_law and file, as in { uniform = [0.4, 0.6] }");
  if (const auto file = radius.find("file")) {
    listed_ = read_radii_file(file->text());
    return;
  }
  seed_ = recipe.seed_for_reading();
  distribution_ = radius.has("power_law") ? read_power_law(radius["power_law"]) : read_distribution(radius);
  if (distribution_->kind != Distribution::Kind::lognormal && !(distribution_->a > 0)) {
    radius.refuse("radii must be positive. Use a first number above 0");
  }
}

void SizeReader::require_count(std::size_t count) const {
  if (listed_.empty() || listed_.size() == count) return;
  radius_["file"].refuse(
      fmt::format("it has {} radii, and the species has {} particles. Give one for each", listed_.size(), count));
}

double SizeReader::radius_of(std::size_t particle) const {
  if (!listed_.empty()) return listed_[particle];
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
