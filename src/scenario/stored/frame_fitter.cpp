#include "scenario/stored/frame_fitter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/file_species.hpp"
#include "scenario/particles/species_reader.hpp"

namespace carom {
namespace {

/// A simulation that has blown up stores NaN or huge numbers, and binary formats pass those on.
void require_sane_numbers(const StartFile& file, const std::string& place) {
  const auto is_sane = [](double value) { return std::abs(value) <= largest_magnitude; };
  for (std::size_t row = 0; row < file.particles.size(); ++row) {
    const Particle& particle = file.particles[row];
    if (std::ranges::all_of(particle.position, is_sane) && std::ranges::all_of(particle.velocity, is_sane) &&
        is_sane(particle.radius) && std::isfinite(particle.mass))
      continue;
    throw InputError(
        fmt::format("{}: particle {} is at [{}] with the velocity [{}], the radius {} and the mass {}; all must be "
                    "finite and within {:g}, so leave this frame out with --frames",
                    place, row, fmt::join(particle.position, ", "), fmt::join(particle.velocity, ", "), particle.radius,
                    particle.mass, largest_magnitude));
  }
}

void require_balls_to_fit(const FittedFrame& frame, const std::string& place) {
  if (frame.particles.empty()) return;
  const double radius = std::ranges::max(frame.particles, {}, &Particle::radius).radius;
  if (radius <= 10 * longest_side(frame.box.size, frame.box.dimensions)) return;
  throw InputError(fmt::format("{}: the radius {} is far larger than the box; set species.0.radius in the box's units",
                               place, radius));
}

void take_velocities(const StartFile& file, FittedFrame& frame) {
  frame.has_only_momenta = file.has_momenta && !file.has_masses;
  frame.has_velocities = file.has_velocities && !frame.has_only_momenta;
  for (Particle& particle : frame.particles) {
    for (int axis = 0; axis < frame.box.dimensions; ++axis) {
      if (file.has_momenta) particle.velocity[axis] /= particle.mass;
      if (!frame.has_velocities) particle.velocity[axis] = std::numeric_limits<double>::quiet_NaN();
    }
  }
}

}  // namespace

void FrameFitter::settle_species(StartFile& first) {
  std::vector<std::int32_t> labels(first.particles.size());
  std::ranges::transform(first.particles, labels.begin(), &Particle::species);
  species_names_ = assign_species(first, name_, read_species_tables(root_));
  for (std::size_t row = 0; row < labels.size() && !first.species_labels.empty(); ++row)
    species_of_label_.try_emplace(first.species_labels[labels[row]], first.particles[row].species);
  // A source may bring a species that this frame lacks.
  for (std::size_t species = 0; first.changes_number && species < species_names_.size(); ++species)
    species_of_label_.try_emplace(species_names_[species], static_cast<std::int32_t>(species));
}

void FrameFitter::renumber_species(StartFile& file, const std::string& place) const {
  if (file.species_labels.empty()) {
    // As in the first frame, the rows are dealt out to the species in order.
    auto particle = file.particles.begin();
    for (std::int32_t species = 0; const std::size_t count : counts_) {
      for (std::size_t taken = 0; taken < count && particle != file.particles.end(); ++taken)
        (particle++)->species = species;
      ++species;
    }
    return;
  }
  const bool takes_all_types = root_.elements_of("species").size() == 1;
  std::vector<std::int32_t> species;
  for (const std::string& label : file.species_labels) {
    const auto known = species_of_label_.find(label);
    species.push_back(known != species_of_label_.end() ? known->second : -1);
  }
  for (Particle& particle : file.particles) {
    if (!takes_all_types && species[particle.species] < 0) {
      throw InputError(fmt::format(
          "{} has the species {}, and the first frame has not; to take all as one species, set species.0.name = all",
          place, quote(file.species_labels[particle.species])));
    }
    particle.species = takes_all_types ? 0 : species[particle.species];
  }
}

/// The analyses must know before their first sample whether the numbers will change, and only a run of Carom says so.
void FrameFitter::require_same_counts(const StartFile& file, const std::string& place) {
  std::vector<std::size_t> counts(species_names_.size());
  for (const Particle& particle : file.particles) ++counts[particle.species];
  if (counts_.empty()) counts_ = counts;
  const auto [now, before] = std::ranges::mismatch(counts, counts_);
  if (now == counts.end()) return;
  throw InputError(fmt::format(
      "{} has {} of the species {}, and the first frame has {}; the analyses need constant numbers, so choose such "
      "frames with --frames{}",
      place, counted(*now, "particle"), quote(species_names_[now - counts.begin()]), *before,
      counts.size() > 1 ? ", or set species.0.name = all if only the types change" : ""));
}

/// Afterwards, the file's flags say whether every particle has a radius and a mass. Unknown masses are all 1.
void FrameFitter::apply_species_tables(StartFile& file, int dimensions) const {
  struct Given {
    double radius, mass, density;
  };
  std::vector<Given> given;
  for (const Setting& table : root_.elements_of("species"))
    given.push_back({table.real_or("radius", 0), table.real_or("mass", 0), table.real_or("density", 0)});
  given.resize(species_names_.size());
  for (Particle& particle : file.particles) {
    const Given& own = given[particle.species];
    if (own.radius > 0 || !file.has_radii) particle.radius = own.radius;
    if (own.mass > 0 || !file.has_masses) particle.mass = own.mass;
    if (own.density > 0) particle.mass = own.density * ball_volume(particle.radius, dimensions);
  }
  file.has_radii = std::ranges::all_of(file.particles, [](const Particle& particle) { return particle.radius > 0; });
  file.has_masses = std::ranges::all_of(file.particles, [](const Particle& particle) { return particle.mass > 0; });
  if (file.has_masses) return;
  for (Particle& particle : file.particles) particle.mass = 1;
}

void FrameFitter::note_what_is_assumed(const StartFile& first) {
  notes_ = first.notes;
  if (stand_in_radius_) {
    notes_.push_back(
        fmt::format("{} does not give every radius, so packing fractions are undefined, and the mean spacing, {:.6g}, "
                    "stands in for the diameter in defaults and in the stored frame; species.0.radius sets one",
                    name_, 2 * *stand_in_radius_));
  }
  if (first.has_velocities && !first.has_masses) {
    notes_.push_back(fmt::format("{} does not give every mass, so {}; species.0.mass sets one", name_,
                                 first.has_momenta ? "its momenta give no velocities" : "temperatures take each as 1"));
  }
}

FittedFrame FrameFitter::fit(StartFile file, std::size_t number) {
  const std::string place = fmt::format("{}, frame {}", name_, number);
  if (file.particles.empty() && !(file.changes_number && box_))
    throw InputError(place + " has no particles; leave it out with --frames");
  if (!file.has_positions) {
    throw InputError(place +
                     " has no positions; keep them in output.fields, or analyse a complete run's final state with "
                     "--frames -1");
  }
  require_sane_numbers(file, place);
  if (!file.ids.empty()) file.sort_by_id(file.ids, name_);
  const bool is_first = !box_;
  if (is_first) {
    box_.emplace(root_, file, name_);
    settle_species(file);
  } else {
    renumber_species(file, place);
  }
  if (!file.changes_number) require_same_counts(file, place);
  apply_species_tables(file, box_->dimensions());
  if (!is_first && !file.has_radii && !stand_in_radius_)
    throw InputError(place + " lacks radii, which the first frame has; set species.0.radius, or choose with --frames");

  FittedFrame frame{.number = number,
                    .particles = std::move(file.particles),
                    .ids = std::move(file.ids),
                    .changes_number = file.changes_number,
                    .is_anonymous = file.is_anonymous,
                    .has_images = file.has_images,
                    .has_radii = file.has_radii && !stand_in_radius_};
  box_->place(file, place, frame);
  take_velocities(file, frame);
  if (frame.has_radii) {
    require_balls_to_fit(frame, place);
  } else {
    if (!stand_in_radius_) stand_in_radius_ = spacing_in(frame, false) / 2;
    for (Particle& particle : frame.particles) particle.radius = *stand_in_radius_;
  }
  if (is_first) note_what_is_assumed(file);
  return frame;
}

}  // namespace carom
