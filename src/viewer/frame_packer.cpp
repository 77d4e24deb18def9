#include "viewer/frame_packer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"
#include "results/particles/frame_order.hpp"
#include "viewer/page.hpp"

namespace carom::viewer {
namespace {

constexpr std::size_t most_balls = 50'000;
constexpr std::size_t most_obstacles = 20'000;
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

float speed_of(const Particle& particle) { return static_cast<float>(std::sqrt(squared_norm(particle.velocity))); }

}  // namespace

FramePacker::FramePacker(const Box& box, std::size_t particles, const OrderRule& order_rule, const Reader& read)
    : box_(box), particles_(particles), order_rule_(order_rule) {
  if (particles > most_balls) {
    plan_cells();
    return;
  }
  std::vector<Particle> balls(particles);
  read(0, balls);
  for (const Particle& ball : balls) {
    radii_.push_back(static_cast<float>(ball.radius));
    species_.push_back(static_cast<std::uint16_t>(ball.species));
  }
}

std::size_t FramePacker::cell_of(const Particle& particle) const {
  std::size_t cell = 0;
  for (int axis = box_.dimensions - 1; axis >= 0; --axis) {
    const auto count = static_cast<double>(cells_[axis]);
    const double place = particle.position[axis] / box_.size[axis] * count;
    cell = cell * cells_[axis] + (place > 0 ? static_cast<std::size_t>(std::min(place, count - 1)) : 0);
  }
  return cell;
}

void FramePacker::plan_cells() {
  // With fewer particles in a cell, the picture would be mostly noise.
  const double wanted = std::clamp(static_cast<double>(particles_) / 16, 1.0, box_.dimensions == 2 ? 65536.0 : 32768.0);
  const double side = cube_side(volume_of(box_.size, box_.dimensions) / wanted, box_.size, box_.dimensions);
  for (int axis = 0; axis < box_.dimensions; ++axis) {
    const double count = std::round(box_.size[axis] / side);
    cells_[axis] = count > 1 ? static_cast<std::size_t>(std::min({count, 1024.0, 2e5 / cell_count()})) : 1;
  }
}

std::size_t FramePacker::bytes_a_frame() const {
  constexpr std::size_t for_the_text = 350;
  return for_the_text + (is_field() ? 2 * cell_count() : (4 * box_.dimensions + 2) * particles_);
}

void FramePacker::describe(std::span<const std::string> species_names, std::span<const ObstacleRow> obstacles,
                           Json& data) const {
  Json& notes = data["notes"];
  if (is_field()) {
    data["cells"] = cells_;
    notes.push_back(fmt::format("Reduced: {} particles are too many to draw, so they are shown as a field of {} cells.",
                                grouped(particles_), fmt::join(std::span(cells_).first(box_.dimensions), " × ")));
  } else {
    data["balls"] = {{"radii", packed(radii_)}, {"species", packed(species_)}};
  }
  if (obstacles.size() > most_obstacles) {
    notes.push_back(fmt::format("Reduced: the first {} of the {} obstacles are shown.", grouped(most_obstacles),
                                grouped(obstacles.size())));
  }
  std::vector<float> rows;
  for (const ObstacleRow& row : obstacles.first(std::min(obstacles.size(), most_obstacles))) {
    const auto [shape, first, second, radius] = std::tie(row.shape, row.first, row.second, row.radius);
    for (const double number :
         {static_cast<double>(shape), first[0], first[1], first[2], second[0], second[1], second[2], radius}) {
      rows.push_back(static_cast<float>(number));
    }
  }
  std::vector<std::string> names(std::min(species_names.size(), most_names));
  for (std::size_t index = 0; index < names.size(); ++index) names[index] = shortened(species_names[index], 100);
  data.update({{"kind", "particles"},
               {"dimensions", box_.dimensions},
               {"size", Vec3{box_.size[0], box_.size[1], box_.dimensions == 3 ? box_.size[2] : 0}},
               {"periodic", {is_periodic(box_, 0), is_periodic(box_, 1), is_periodic(box_, 2)}},
               {"orderDegree", order_rule_.degree},
               {"speciesNames", names},
               {"obstacles", packed(rows)}});
}

Json FramePacker::pack(double time, const Bounds& bounds, Extras extras, const Reader& read) {
  Json frame{{"time", time}};
  const Vec3 flat{1, 1, box_.dimensions == 3 ? 1.0 : 0.0};
  if (bounds.low != Vec3{} || per_axis_product(bounds.high - box_.size, flat) != Vec3{})
    frame["walls"] = {{"low", bounds.low}, {"high", per_axis_product(bounds.high, flat)}};
  const std::vector<float> speeds = is_field() ? pack_field(read, frame) : pack_balls(read, frame);
  if (extras.speed) frame["speed"] = packed_levels(speeds, top_speed_);
  if (extras.order && particles_ > 1) pack_order(read, frame);
  return frame;
}

std::vector<float> FramePacker::pack_balls(const Reader& read, Json& frame) const {
  std::vector<Particle> balls(particles_);
  read(0, balls);
  std::vector<float> positions;
  positions.reserve(balls.size() * box_.dimensions);
  for (const Particle& ball : balls) {
    for (int axis = 0; axis < box_.dimensions; ++axis) positions.push_back(static_cast<float>(ball.position[axis]));
  }
  frame["positions"] = packed(positions);
  // Growth scales all radii by the same factor, so one number gives every radius in this frame.
  frame["growth"] = balls.front().radius / radii_.front();
  std::vector<float> speeds(balls.size());
  std::ranges::transform(balls, speeds.begin(), speed_of);
  return speeds;
}

std::vector<float> FramePacker::pack_field(const Reader& read, Json& frame) {
  const double cell_volume = volume_of(box_.size, box_.dimensions) / static_cast<double>(cell_count());
  std::vector<float> densities(cell_count());
  std::vector<float> speeds(cell_count());
  std::vector<float> counts(cell_count());
  std::vector<Particle> piece;
  for (std::size_t first = 0; first < particles_; first += piece.size()) {
    piece.resize(std::min<std::size_t>(particles_ - first, 32768));
    read(first, piece);
    for (const Particle& particle : piece) {
      const std::size_t cell = cell_of(particle);
      densities[cell] += static_cast<float>(ball_volume(particle.radius, box_.dimensions) / cell_volume);
      speeds[cell] += (speed_of(particle) - speeds[cell]) / ++counts[cell];
    }
  }
  frame["density"] = packed_levels(densities, top_density_);
  return speeds;
}

void FramePacker::pack_order(const Reader& read, Json& frame) const {
  std::vector<Particle> all(particles_);
  read(0, all);
  OneThread workers;
  const std::optional<LocalOrder> local = order_in_frame(all, box_, order_rule_, workers);
  if (!local) return;
  const auto level_of = [](double share, double top) {
    return static_cast<std::uint8_t>(share > 0 ? std::round(top * std::min(share, 1.0)) : 0);
  };
  if (!is_field()) {
    // One byte holds both, since every byte for a ball costs the page a tenth of its frames.
    std::vector<std::uint8_t> levels(particles_);
    for (std::size_t id = 0; id < particles_; ++id)
      levels[id] = static_cast<std::uint8_t>(2 * level_of(local->order[id], 127) + local->is_crystalline[id]);
    frame["order"] = packed(levels);
    return;
  }
  const auto cell_means = [&](const auto& values) {
    std::vector<double> sums(cell_count());
    std::vector<double> counts(cell_count());
    for (std::size_t id = 0; id < particles_; ++id) {
      const std::size_t cell = cell_of(all[id]);
      sums[cell] += values[id];
      ++counts[cell];
    }
    std::vector<std::uint8_t> levels(cell_count());
    std::ranges::transform(sums, counts, levels.begin(),
                           [&](double sum, double count) { return level_of(sum / count, 255); });
    return packed(levels);
  };
  frame["order"] = cell_means(local->order);
  frame["crystal"] = cell_means(local->is_crystalline);
}

}  // namespace carom::viewer
