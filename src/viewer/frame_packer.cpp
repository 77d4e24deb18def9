#include "viewer/frame_packer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"
#include "results/particles/frame_order.hpp"
#include "viewer/page.hpp"
#include "viewer/surroundings.hpp"

namespace carom::viewer {
namespace {

constexpr std::size_t most_balls = 50'000;
constexpr std::size_t most_names = 100;

/// Chooses the top of a colour scale: a round number above 99 % of the values. The `present` top is kept as long as it
/// roughly fits.
double scale_top(std::vector<float> values, double present) {
  std::erase_if(values, [](float value) { return !(value > 0 && std::isfinite(value)); });
  if (values.empty()) return present > 0 ? present : 1;
  const auto high = values.begin() + std::ssize(values) * 99 / 100;
  std::ranges::nth_element(values, high);
  if (*high > 0.35 * present && *high < 1.1 * present) return present;
  const double unit = std::pow(10.0, std::floor(std::log10(*high))) / 2;
  return std::ceil(*high / unit) * unit;
}

/// Packs values as one byte each, and updates the `top` of their scale. Positive values become 1 to 255, and all others
/// 0.
Json packed_levels(const std::vector<float>& values, double& top) {
  top = scale_top(values, top);
  std::vector<std::uint8_t> levels(values.size());
  std::ranges::transform(values, levels.begin(), [&](float value) {
    return static_cast<std::uint8_t>(value > 0 ? std::clamp(std::round(255 * value / top), 1.0, 255.0) : 0);
  });
  return {{"levels", packed(levels)}, {"top", top}};
}

Json radii_and_species(std::span<const Particle> balls) {
  std::vector<float> radii;
  std::vector<std::uint16_t> species;
  for (const Particle& ball : balls) {
    radii.push_back(static_cast<float>(ball.radius));
    species.push_back(static_cast<std::uint16_t>(ball.species));
  }
  return {{"radii", packed(radii)}, {"species", packed(species)}};
}

/// Single balls are drawn only if their ids fit in 16 bits.
Json packed_bonds(std::span<const Bond> bonds, Json& notes) {
  constexpr std::size_t most_bonds = 4 * most_balls;
  if (bonds.size() > most_bonds) {
    notes.push_back(
        fmt::format("Reduced: the first {} of the {} bonds are drawn.", grouped(most_bonds), grouped(bonds.size())));
  }
  std::vector<std::uint16_t> ends;
  for (const Bond& bond : bonds.first(std::min(bonds.size(), most_bonds)))
    ends.insert(ends.end(), {static_cast<std::uint16_t>(bond.first), static_cast<std::uint16_t>(bond.second)});
  return packed(ends);
}

std::vector<Particle> particles_of(const FramePacker::Frame& frame) {
  std::vector<Particle> all(frame.particles);
  if (!all.empty()) frame.read(0, all);
  return all;
}

}  // namespace

void FramePacker::Run::take_in(const Conditions& conditions) {
  changes_number = changes_number || carom::changes_number(conditions);
  is_sheared = is_sheared || conditions.shear_rate != 0;
  swaps = swaps || conditions.swap_rate > 0;
  walls_travel = walls_travel || has_travelling_walls(conditions);
}

FramePacker::FramePacker(Run run, const Reader& read) : run_(std::move(run)) {
  if (is_field()) {
    plan_cells();
  } else if (!run_.changes_number && run_.most_particles > 0) {
    balls_.resize(run_.most_particles);
    read(0, balls_);
  }
}

bool FramePacker::is_field() const { return run_.most_particles > most_balls; }

std::size_t FramePacker::cell_of(const Particle& particle, const Bounds& bounds) const {
  std::size_t cell = 0;
  for (int axis = run_.box.dimensions - 1; axis >= 0; --axis) {
    const auto count = static_cast<double>(cells_[axis]);
    const double place = (particle.position[axis] - bounds.low[axis]) / (bounds.high[axis] - bounds.low[axis]) * count;
    cell = cell * cells_[axis] + (place > 0 ? static_cast<std::size_t>(std::min(place, count - 1)) : 0);
  }
  return cell;
}

float FramePacker::speed_of(const Particle& particle, const Frame& frame) const {
  const Vec3 flow = flow_at(particle.position, run_.box, frame.conditions.shear_rate);
  return static_cast<float>(std::sqrt(squared_norm(particle.velocity - flow)));
}

void FramePacker::plan_cells() {
  const Box& box = run_.box;
  // With fewer particles in a cell, the picture would be mostly noise.
  const double wanted =
      std::clamp(static_cast<double>(run_.most_particles) / 16, 1.0, box.dimensions == 2 ? 65536.0 : 32768.0);
  const double side = cube_side(volume_of(box.size, box.dimensions) / wanted, box.size, box.dimensions);
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double count = std::round(box.size[axis] / side);
    cells_[axis] = count > 1 ? static_cast<std::size_t>(std::min({count, 1024.0, 2e5 / cell_count()})) : 1;
  }
}

std::size_t FramePacker::bytes_a_frame() const {
  const bool lists_balls = run_.changes_number || run_.swaps;
  const std::size_t for_the_text = lists_balls ? 500 : 350;
  const std::size_t for_a_ball = 4 * run_.box.dimensions + 2 + (lists_balls ? 7 : 0);
  return for_the_text + (is_field() ? 2 * cell_count() : for_a_ball * run_.most_particles);
}

void FramePacker::describe(std::span<const std::string> species_names, Json& data) const {
  const Box& box = run_.box;
  if (is_field()) {
    data["cells"] = cells_;
    data["notes"].push_back(
        fmt::format("Reduced: {} particles are too many to draw, so they are shown as a field of {} cells.",
                    grouped(run_.most_particles), fmt::join(std::span(cells_).first(box.dimensions), " × ")));
  } else {
    data["balls"] = radii_and_species(balls_);
    if (!run_.bonds.empty()) data["bonds"] = packed_bonds(run_.bonds, data["notes"]);
  }
  std::vector<std::string> names(std::min(species_names.size(), most_names));
  for (std::size_t index = 0; index < names.size(); ++index) names[index] = shortened(species_names[index], 100);
  data.update({{"kind", "particles"},
               {"dimensions", box.dimensions},
               {"size", Vec3{box.size[0], box.size[1], box.dimensions == 3 ? box.size[2] : 0}},
               {"periodic", {is_periodic(box, 0), is_periodic(box, 1), is_periodic(box, 2)}},
               {"isSheared", run_.is_sheared || box.tilt != 0},
               {"wallsTravel", run_.walls_travel},
               {"changesNumber", run_.changes_number},
               {"orderDegree", run_.order_rule.degree},
               {"speciesNames", names}});
}

Json FramePacker::pack(const Frame& frame, Extras extras) {
  Json json{{"time", frame.time}, {"surroundings", surroundings_of(frame.conditions)}};
  const auto& [low, high] = frame.bounds;
  const Vec3 flat{1, 1, run_.box.dimensions == 3 ? 1.0 : 0.0};
  if (low != Vec3{} || per_axis_product(high - run_.box.size, flat) != Vec3{})
    json["walls"] = {{"low", low}, {"high", per_axis_product(high, flat)}};
  if (frame.tilt != 0) json["tilt"] = frame.tilt;
  if (run_.changes_number) json["count"] = frame.particles;
  const std::vector<float> speeds = is_field() ? pack_field(frame, json) : pack_balls(frame, json);
  if (extras.speed) json["speed"] = packed_levels(speeds, top_speed_);
  if (extras.order && frame.particles > 1) pack_order(frame, json);
  return json;
}

std::vector<float> FramePacker::pack_balls(const Frame& frame, Json& json) const {
  const std::vector<Particle> balls = particles_of(frame);
  std::vector<float> positions;
  std::vector<float> speeds;
  for (const Particle& ball : balls) {
    for (int axis = 0; axis < run_.box.dimensions; ++axis) positions.push_back(static_cast<float>(ball.position[axis]));
    speeds.push_back(speed_of(ball, frame));
  }
  json["positions"] = packed(positions);
  if (run_.changes_number) {
    std::vector<std::uint8_t> ids(frame.ids.size());
    std::ranges::transform(frame.ids, ids.begin(), [](std::int32_t id) { return static_cast<std::uint8_t>(id % 250); });
    json["balls"] = radii_and_species(balls);
    json["balls"]["ids"] = packed(ids);
  } else if (run_.swaps) {
    json["balls"] = radii_and_species(balls);
  } else if (!balls.empty()) {
    // Growth scales all radii by the same factor, so one number gives every radius in this frame.
    json["growth"] = balls.front().radius / balls_.front().radius;
  }
  return speeds;
}

std::vector<float> FramePacker::pack_field(const Frame& frame, Json& json) {
  const int dimensions = run_.box.dimensions;
  const double cell_volume = volume_of(frame.bounds.size(), dimensions) / static_cast<double>(cell_count());
  std::vector<float> densities(cell_count());
  std::vector<float> speeds(cell_count());
  std::vector<float> counts(cell_count());
  std::vector<Particle> piece;
  for (std::size_t first = 0; first < frame.particles; first += piece.size()) {
    piece.resize(std::min<std::size_t>(frame.particles - first, 32768));
    frame.read(first, piece);
    for (const Particle& particle : piece) {
      const std::size_t cell = cell_of(particle, frame.bounds);
      densities[cell] += static_cast<float>(ball_volume(particle.radius, dimensions) / cell_volume);
      speeds[cell] += (speed_of(particle, frame) - speeds[cell]) / ++counts[cell];
    }
  }
  json["density"] = packed_levels(densities, top_density_);
  return speeds;
}

void FramePacker::pack_order(const Frame& frame, Json& json) const {
  const std::vector<Particle> all = particles_of(frame);
  Box box = run_.box;
  box.tilt = frame.tilt;
  OneThread workers;
  const std::optional<LocalOrder> local = order_in_frame(all, box, run_.order_rule, workers);
  if (!local) return;
  const auto level_of = [](double share, double top) {
    return static_cast<std::uint8_t>(share > 0 ? std::round(top * std::min(share, 1.0)) : 0);
  };
  if (!is_field()) {
    // One byte holds both, since every byte for a ball costs the page a tenth of its frames.
    std::vector<std::uint8_t> levels(all.size());
    for (std::size_t id = 0; id < all.size(); ++id)
      levels[id] = static_cast<std::uint8_t>(2 * level_of(local->order[id], 127) + local->is_crystalline[id]);
    json["order"] = packed(levels);
    return;
  }
  const auto cell_means = [&](const auto& values) {
    std::vector<double> sums(cell_count());
    std::vector<double> counts(cell_count());
    for (std::size_t id = 0; id < all.size(); ++id) {
      const std::size_t cell = cell_of(all[id], frame.bounds);
      sums[cell] += values[id];
      ++counts[cell];
    }
    std::vector<std::uint8_t> levels(cell_count());
    std::ranges::transform(sums, counts, levels.begin(),
                           [&](double sum, double count) { return level_of(sum / count, 255); });
    return packed(levels);
  };
  json["order"] = cell_means(local->order);
  json["crystal"] = cell_means(local->is_crystalline);
}

}  // namespace carom::viewer
