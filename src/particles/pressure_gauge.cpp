#include "particles/pressure_gauge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/portable_math.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

using Integrals = BlockSeries::Integrals;

/// Where each integral over time lies in a block.
constexpr std::size_t duration_at = 0;
constexpr std::size_t temperature_at = 1;
constexpr std::size_t hits_at = 2;
constexpr std::size_t stress_at = 3;
constexpr std::size_t wall_impulse_at = stress_at + tensor_components.size();
constexpr std::size_t integral_count = wall_impulse_at + wall_count;

double wall_area(const Box& box, int wall) {
  return is_walled(box, axis_of(wall)) ? volume_of(box.size, box.dimensions) / box.size[axis_of(wall)] : 0;
}

double mean_wall_pressure(const Box& box, const Integrals& integrals) {
  double impulse = 0;
  double area = 0;
  for (int wall = 0; wall < wall_count; ++wall) {
    impulse += integrals[wall_impulse_at + wall];
    area += wall_area(box, wall);
  }
  return impulse / (area * integrals[duration_at]);
}

double mean_stress(const Box& box, const Integrals& integrals, std::size_t component) {
  return integrals[stress_at + component] / (volume_of(box.size, box.dimensions) * integrals[duration_at]);
}

double mean_pressure(const Box& box, const Integrals& integrals) {
  if (periodic_axis_count(box) < box.dimensions) return mean_wall_pressure(box, integrals);
  double trace = 0;
  for (std::size_t k = 0; k < tensor_components.size(); ++k) {
    if (tensor_components[k].first == tensor_components[k].second) trace += mean_stress(box, integrals, k);
  }
  return trace / box.dimensions;
}

/// Short blocks give even a short run an error bar. In a large system, though, each bound costs a pass through memory.
double first_block_length(const State& state) {
  return floor_power_of_two(state.scales.free_time * (state.size() < 50'000 ? 0.5 : 2));
}

}  // namespace

PressureGauge::Reading::Reading(const State& state, const Sums& sums)
    : time(state.time), sums(sums), hits(2 * state.tally.collisions + state.tally.wall_collisions) {
  for (std::size_t k = 0; k < virial.size(); ++k) virial[k] = state.tally.virial[k].value();
  for (std::size_t k = 0; k < wall_impulse.size(); ++k) wall_impulse[k] = state.tally.wall_impulse[k].value();
}

PressureGauge::PressureGauge(const State& state, const Sums& sums)
    : last_(state, sums),
      shortest_pause_(conserves_energy(state) ? never : first_block_length(state)),
      blocks_(state.time, first_block_length(state)),
      open_(integral_count) {}

double PressureGauge::samples_each_block() const {
  return blocks_.length() > shortest_pause_ ? std::min(blocks_.length() / shortest_pause_, 16.0) : 1;
}

double PressureGauge::next_sample() const {
  const double left = samples_each_block() - samples_ - 1;
  return left > 0 ? blocks_.next_boundary() - left * blocks_.length() / samples_each_block() : blocks_.next_boundary();
}

Integrals PressureGauge::integrals_until(const Reading& reading) const {
  const Reading& start = last_;
  const double duration = reading.time - start.time;
  const auto trapezoid = [&](double first, double last) { return (first + last) / 2 * duration; };

  Integrals integrals = open_;
  integrals[duration_at] += duration;
  integrals[hits_at] += static_cast<double>(reading.hits - start.hits);
  integrals[temperature_at] += trapezoid(start.sums.temperature.value_or(0), reading.sums.temperature.value_or(0));
  for (std::size_t k = 0; k < tensor_components.size(); ++k) {
    integrals[stress_at + k] +=
        trapezoid(start.sums.kinetic_stress[k], reading.sums.kinetic_stress[k]) + (reading.virial[k] - start.virial[k]);
  }
  for (std::size_t wall = 0; wall < wall_count; ++wall) {
    integrals[wall_impulse_at + wall] += reading.wall_impulse[wall] - start.wall_impulse[wall];
  }
  return integrals;
}

void PressureGauge::sample(const State& state, const Sums& sums) {
  const Reading reading(state, sums);
  open_ = integrals_until(reading);
  last_ = reading;
  if (state.time < next_sample() || ++samples_ < samples_each_block()) return;
  blocks_.close_block(std::exchange(open_, Integrals(integral_count)));
  samples_ = 0;
}

void PressureGauge::transfer(Archive& archive) {
  // Of the last sums, only these are used.
  archive(last_.time, last_.sums.temperature, last_.sums.kinetic_stress, last_.hits, last_.virial, last_.wall_impulse,
          shortest_pause_, blocks_, open_, samples_);
}

Averages PressureGauge::averages(const State& state, const Sums& sums) const {
  const Integrals total = blocks_.total(integrals_until(Reading(state, sums)));
  Averages averages;
  averages.duration = total[duration_at];
  averages.blocks = static_cast<int>(blocks_.size());
  if (!(averages.duration > 0)) return averages;

  const Box& box = state.box;
  const auto estimate = [&](const BlockSeries::Statistic& statistic) {
    return Estimate{statistic(total), blocks_.standard_error(statistic, averages.duration)};
  };
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!is_walled(box, axis_of(wall))) continue;
    averages.pressure_by_wall[wall] = estimate([&](const Integrals& part) {
      return part[wall_impulse_at + wall] / (wall_area(box, wall) * part[duration_at]);
    });
    averages.wall_pressure = estimate([&](const Integrals& part) { return mean_wall_pressure(box, part); });
  }
  if (total[hits_at] > 0) {
    // A block may have no hit, so the error comes from the rate.
    const auto count = static_cast<double>(state.size());
    const Estimate rate = estimate([&](const Integrals& part) { return part[hits_at] / (count * part[duration_at]); });
    averages.mean_free_time = Estimate{1 / rate.mean};
    if (rate.error) averages.mean_free_time->error = *rate.error / (rate.mean * rate.mean);
  }
  if (!sums.temperature) return averages;
  averages.temperature = estimate([](const Integrals& part) { return part[temperature_at] / part[duration_at]; });

  auto& tensor = averages.pressure_tensor.emplace();
  for (std::size_t k = 0; k < tensor_components.size(); ++k) {
    const auto [row, column] = tensor_components[k];
    tensor[row][column] = tensor[column][row] =
        estimate([&](const Integrals& part) { return mean_stress(box, part, k); });
  }
  if (state.space.has_gravity || state.space.obstacles) return averages;

  averages.pressure = estimate([&](const Integrals& part) { return mean_pressure(box, part); });
  if (total[temperature_at] > 0) {
    const double density = static_cast<double>(state.size()) / volume_of(box.size, box.dimensions);
    averages.compressibility = estimate([&](const Integrals& part) {
      return mean_pressure(box, part) * part[duration_at] / (density * part[temperature_at]);
    });
  }
  return averages;
}

}  // namespace carom
