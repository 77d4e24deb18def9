#include "particles/measure/block_averages.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>

#include "numerics/portable_math.hpp"
#include "numerics/series_error.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

using Blocks = std::span<const Integrals>;
using Series = std::vector<double>;

/// A quantity that depends on time averages alone, such as one integral over another. It is a function of Integrals, or
/// of anything else that can be indexed like them.
template <class Function>
concept Statistic = std::is_invocable_r_v<double, Function, const Integrals&>;

constexpr std::size_t fewest_blocks = 8;

constexpr auto mean_temperature = [](const auto& part) {
  return part[integral::temperature] / part[integral::duration];
};

/// The integrals of the number of particles, and of that number times the temperature.
double particle_time(const State& state, const auto& part) {
  return part[integral::particles] > 0 ? part[integral::particles]
                                       : static_cast<double>(state.size()) * part[integral::duration];
}
double heat_time(const State& state, const auto& part, int times = 1) {
  return part[integral::particles] > 0 ? times * part[integral::heat]
                                       : static_cast<double>(state.size()) * times * part[integral::temperature];
}

Series series_of(Blocks blocks, const Statistic auto& statistic) {
  Series values(blocks.size());
  std::ranges::transform(blocks, values.begin(), statistic);
  return values;
}

Integrals sum_of(Blocks blocks, Integrals sum = {}) {
  for (const Integrals& block : blocks) add_to(sum, block);
  return sum;
}

/// The temperatures of the baths, if they alone change the energy. The temperature then has the canonical ensemble's
/// variance, or nearly so between baths that differ.
std::vector<double> bath_temperatures(const State& state) {
  const Thermostat& thermostat = state.conditions.thermostat;
  std::vector<double> temperatures;
  const auto works = [](const Wall& wall) { return moves(wall) || is_driven(wall); };
  if (state.epoch.is_inelastic() || state.growth || std::ranges::any_of(state.epoch.walls, works) ||
      state.epoch.drag > 0 || state.epoch.shear_rate != 0 || changes_number(state.conditions) ||
      state.epoch.has_periodic_gravity() || thermostat.kind == Thermostat::Kind::rescale)
    return temperatures;
  if (thermostat.kind != Thermostat::Kind::none) temperatures.push_back(thermostat.temperature);
  for (const Wall& wall : state.epoch.walls) {
    if (wall.temperature > 0) temperatures.push_back(wall.temperature);
  }
  for (const ObstacleRole& role : state.conditions.obstacles) {
    if (role.active && role.temperature > 0) temperatures.push_back(role.temperature);
  }
  return temperatures;
}

SeriesFit fit_temperature(std::span<const double> values, const State& state) {
  if (bath_temperatures(state).empty()) return fit_series(values);
  const double mean = mean_of(values);
  return fit_series(values, 2 * mean * mean / (static_cast<double>(state.size()) * state.box.dimensions));
}

/// Returns how many blocks at the start belong to the transient. It watches several series, since each reveals another
/// kind of start: too hot or cold, ordered, crowded, lifted against gravity, or not Maxwellian.
std::size_t find_transient(Blocks blocks, double block_length, const State& state) {
  if (blocks.size() < fewest_blocks) return 0;
  const std::size_t half = blocks.size() / 2;
  const Series temperatures =
      series_of(blocks, [&](const auto& part) { return part[integral::temperature] / block_length; });
  std::size_t length = transient_length(temperatures, fit_temperature(std::span(temperatures).subspan(half), state));

  // With a handful of events in a block, nothing but the temperature has noise that could be judged.
  const auto add_hits = [](double sum, const Integrals& block) { return sum + block[integral::hits]; };
  if (std::accumulate(blocks.begin(), blocks.end(), 0.0, add_hits) >= 4 * static_cast<double>(blocks.size())) {
    const auto watch = [&](const Statistic auto& statistic) {
      const Series values = series_of(blocks, statistic);
      length = std::max(length, transient_length(values, fit_series(std::span(values).subspan(half))));
    };
    watch([](const auto& part) { return trace_of(part, integral::virial); });
    for (const std::size_t index : {integral::hits, integral::potential_energy, integral::energy_spread})
      watch([&](const auto& part) { return part[index]; });
    if (changes_number(state.conditions)) watch([](const auto& part) { return part[integral::particles]; });
    if (state.epoch.has_steps()) watch([](const auto& part) { return part[integral::pair_energy]; });
  }
  // A transient's tail goes on below the noise of one block, and would still bias the mean of them all.
  length = std::min(length + (length + 1) / 2, half);
  while (floor_to_three_bits(static_cast<double>(length)) != static_cast<double>(length)) ++length;
  return length;
}

/// Returns the blocks, with each wall's impulse less the part that only moves momentum in and out of the gas. That part
/// is the change in the momentum and in the expansion along the wall's axis, so it does not add up from block to block.
/// Its coefficients are fitted, since thermostats and obstacles damp it. `total` is the sum of the blocks.
std::vector<Integrals> without_sloshing(Blocks blocks, const Integrals& total, const Box& box) {
  std::vector<Integrals> calm(blocks.begin(), blocks.end());
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!is_walled(box, axis_of(wall))) continue;
    const std::array columns{integral::wall_impulse + wall, integral::momentum + axis_of(wall),
                             integral::expansion + axis_of(wall)};
    const auto count = static_cast<double>(blocks.size());
    const std::array mean{total[columns[0]] / count, total[columns[1]] / count, total[columns[2]] / count};
    const auto centred = [&](const Integrals& block) {
      return std::array{block[columns[0]] - mean[0], block[columns[1]] - mean[1], block[columns[2]] - mean[2]};
    };
    // The sums of the products of impulse, momentum and expansion, by their first letters.
    double pp = 0;
    double ee = 0;
    double pe = 0;
    double ip = 0;
    double ie = 0;
    for (const Integrals& block : blocks) {
      const auto [impulse, momentum, expansion] = centred(block);
      pp += momentum * momentum;
      ee += expansion * expansion;
      pe += momentum * expansion;
      ip += impulse * momentum;
      ie += impulse * expansion;
    }
    const double determinant = pp * ee - pe * pe;
    if (!(determinant > 1e-9 * pp * ee)) continue;
    const double of_momentum = (ip * ee - ie * pe) / determinant;
    const double of_expansion = (ie * pp - ip * pe) / determinant;
    for (Integrals& block : calm) {
      const auto [impulse, momentum, expansion] = centred(block);
      block[columns[0]] -= of_momentum * momentum + of_expansion * expansion;
    }
  }
  return calm;
}

/// Gives each block's share in any statistic: Tukey's pseudo-values, whose mean scatters as the statistic does. Unlike
/// the statistic of a single block, they exist where a block has no hit or no motion.
class Jackknife {
 public:
  /// The blocks must outlive this.
  explicit Jackknife(Blocks blocks) : blocks_(blocks), total_(sum_of(blocks)) {}

  [[nodiscard]] const Integrals& total() const { return total_; }

  [[nodiscard]] Series shares_in(const Statistic auto& statistic) const {
    const double whole = statistic(total_);
    const auto others = static_cast<double>(blocks_.size() - 1);
    return series_of(blocks_, [&, total = total_](const Integrals& block) {
      return whole + others * (whole - statistic(AllBut{total, block}));
    });
  }

 private:
  /// The integrals over all blocks but one.
  struct AllBut {
    const Integrals& total;
    const Integrals& block;

    double operator[](std::size_t index) const { return total[index] - block[index]; }
  };

  Blocks blocks_;
  Integrals total_;
};

/// Estimates the errors of statistics over a series of blocks, and judges whether the series is steady and long enough
/// for those errors to be trusted.
class ErrorBars {
 public:
  ErrorBars(Blocks blocks, const State& state)
      : whole_(blocks),
        temperature_(fit_temperature(whole_.shares_in(mean_temperature), state)),
        follows_temperature_(!bath_temperatures(state).empty() && !state.epoch.has_gravity &&
                             !state.epoch.has_steps()) {
    if (periodic_axis_count(state.box) < state.box.dimensions) {
      calm_blocks_ = without_sloshing(blocks, whole_.total(), state.box);
      calm_.emplace(calm_blocks_);
    }
    judge(temperature_);
    const std::vector<double> baths = bath_temperatures(state);
    if (!baths.empty() && std::ranges::min(baths) == std::ranges::max(baths) &&
        std::abs(temperature_.mean - baths.front()) > 5 * std::sqrt(temperature_.variance_of_mean))
      steadiness_ = Steadiness::drifting;
    // The first two statistics have the temperature divided out, so they show changes in the arrangement alone.
    judge([](const auto& part) { return trace_of(part, integral::virial) / part[integral::temperature]; });
    judge([](const auto& part) {
      return part[integral::hits] / std::sqrt(part[integral::temperature] * part[integral::duration]);
    });
    judge([](const auto& part) { return part[integral::potential_energy] / part[integral::duration]; });
    if (state.epoch.has_steps())
      judge([](const auto& part) { return part[integral::pair_energy] / part[integral::duration]; });
    if (changes_number(state.conditions))
      judge([](const auto& part) { return part[integral::particles] / part[integral::duration]; });
  }

  [[nodiscard]] Steadiness steadiness() const { return steadiness_; }
  [[nodiscard]] double variance_of_temperature() const { return temperature_.variance_of_mean; }

  /// The variance of the mean of a statistic that, in a given arrangement of the particles, goes as the temperature to
  /// the power `half_powers` / 2.
  [[nodiscard]] double variance_of(const Statistic auto& statistic, int half_powers) const {
    if (!follows_temperature_ || half_powers == 0) return variance_of(statistic);
    // A bath moves the temperature slowly, which the statistic's own noise would hide. So the two are taken apart.
    double value = 0;
    const double at_one_temperature = variance_of([&](const auto& part) {
      const double ratio = temperature_.mean / mean_temperature(part);
      return value = statistic(part) * (half_powers == 1 ? std::sqrt(ratio) : ratio);
    });
    const double slope = value / temperature_.mean * half_powers / 2;
    return at_one_temperature + slope * slope * temperature_.variance_of_mean;
  }

 private:
  [[nodiscard]] double variance_of(const Statistic auto& statistic) const {
    const Series shares = whole_.shares_in(statistic);
    if (!calm_) return fit_series(shares).variance_of_mean;
    // Momentum that sloshes between the walls cancels from block to block. It adds to the error only by how much is
    // under way at each end of the run.
    const Series calm = calm_->shares_in(statistic);
    const auto count = static_cast<double>(shares.size());
    double stored = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t k = 0; k < shares.size(); ++k) {
      stored += shares[k] - calm[k];
      sum += stored;
      squares += stored * stored;
    }
    const double sloshing = std::max(squares - sum * sum / count, 0.0) / (count - 1);
    return fit_series(calm).variance_of_mean + 2 * sloshing / (count * count);
  }

  void judge(const Statistic auto& statistic) { judge(fit_series(whole_.shares_in(statistic))); }

  void judge(const SeriesFit& fit) {
    if (!fit.is_long_enough)
      steadiness_ = std::max(steadiness_, fit.drifts ? Steadiness::drifting : Steadiness::too_short);
  }

  Jackknife whole_;
  /// The blocks without the momentum that sloshes between the walls. There are none without walls.
  std::vector<Integrals> calm_blocks_;
  std::optional<Jackknife> calm_;
  SeriesFit temperature_;
  bool follows_temperature_;
  Steadiness steadiness_ = Steadiness::steady;
};

double mean_wall_pressure(const Box& box, const auto& part) {
  double impulse = 0;
  double area = 0;
  for (int wall = 0; wall < wall_count; ++wall) {
    impulse += part[integral::wall_impulse + wall];
    area += is_walled(box, axis_of(wall)) ? part[integral::area + axis_of(wall)] : 0;
  }
  return impulse / area;
}

/// The kinetic part has its size from the exact temperature, and only its shape from the samples.
double mean_stress(const State& state, const auto& part, std::size_t component) {
  const double trace = heat_time(state, part, state.box.dimensions);
  const double sampled = trace_of(part, integral::kinetic_stress);
  const double kinetic = sampled > 0 ? trace * (part[integral::kinetic_stress + component] / sampled) : 0;
  return (kinetic + part[integral::virial + component]) / part[integral::volume];
}

double mean_pressure(const State& state, const auto& part) {
  if (periodic_axis_count(state.box) < state.box.dimensions) return mean_wall_pressure(state.box, part);
  return (heat_time(state, part) + trace_of(part, integral::virial) / state.box.dimensions) / part[integral::volume];
}

/// `estimate` turns a statistic into its Estimate. Its second argument is the `half_powers` of
/// ErrorBars::variance_of().
void add_wall_pressures(const Box& box, const auto& estimate, Averages& averages) {
  if (periodic_axis_count(box) == box.dimensions) return;
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!is_walled(box, axis_of(wall))) continue;
    averages.pressure_by_wall[wall] = estimate(
        [&](const auto& part) { return part[integral::wall_impulse + wall] / part[integral::area + axis_of(wall)]; },
        2);
  }
  averages.wall_pressure = estimate([&](const auto& part) { return mean_wall_pressure(box, part); }, 2);
}

void add_bulk_pressures(const State& state, const auto& estimate, Averages& averages) {
  auto& tensor = averages.pressure_tensor.emplace();
  for (std::size_t k = 0; k < tensor_components.size(); ++k) {
    const auto [row, column] = tensor_components[k];
    tensor[row][column] = tensor[column][row] =
        estimate([&](const auto& part) { return mean_stress(state, part, k); }, 2);
  }
  for (std::size_t k = 0; k < off_diagonal_size(state.box.dimensions) && state.epoch.has_spin(); ++k) {
    const auto [row, column] = tensor_components[off_diagonal[k]];
    const auto mirrored = [&](const auto& part) {
      return mean_stress(state, part, off_diagonal[k]) + part[integral::twist + k] / part[integral::volume];
    };
    tensor[column][row] = estimate(mirrored, 2);
  }
  if (const double rate = state.epoch.shear_rate; rate != 0) {
    const Estimate& stress = tensor[0][1];
    averages.shear_viscosity =
        Estimate{-stress.mean / rate, stress.error ? std::optional(*stress.error / std::abs(rate)) : std::nullopt};
  }
  if (state.epoch.has_gravity || state.epoch.obstacles) return;

  averages.pressure = estimate([&](const auto& part) { return mean_pressure(state, part); }, 2);
  if (!(averages.temperature->mean > 0)) return;
  averages.compressibility = estimate(
      [&](const auto& part) { return mean_pressure(state, part) * part[integral::volume] / heat_time(state, part); },
      0);
}

}  // namespace

Averages average_blocks(const GaugeSeries& series, const Integrals& open, const Averaging& averaging,
                        const State& state) {
  const std::size_t left_out =
      averaging.can_settle && averaging.finds_transient ? find_transient(series.blocks(), series.length(), state) : 0;
  const Blocks blocks = series.blocks().subspan(left_out);
  const Integrals total = sum_of(blocks, open);
  Averages averages{.duration = total[integral::duration],
                    .blocks = static_cast<int>(blocks.size()),
                    .start = series.start(),
                    .transient = left_out > 0 ? static_cast<double>(left_out) * series.length() : 0};
  if (!(averages.duration > 0)) return averages;

  std::optional<ErrorBars> bars;
  if (!averaging.can_settle) {
    averages.steadiness = Steadiness::drifting;
  } else if (blocks.size() >= fewest_blocks && !(changes_number(state.conditions) && total[integral::hits] == 0)) {
    averages.steadiness = bars.emplace(blocks, state).steadiness();
  }
  const bool is_steady = averages.steadiness == Steadiness::steady;
  // The open block adds a little to the measured time.
  const auto error_of = [&](double variance) {
    return std::sqrt(variance * static_cast<double>(blocks.size()) * series.length() / averages.duration);
  };
  const auto estimate = [&](const Statistic auto& statistic, int half_powers) {
    return Estimate{statistic(total),
                    is_steady ? std::optional(error_of(bars->variance_of(statistic, half_powers))) : std::nullopt};
  };

  const bool passes_forces = !has_slept_since(state, averages.start + averages.transient);
  // Inside a container of obstacles, the box's walls tell nothing of the pressure.
  if (passes_forces && (!state.epoch.obstacles || mean_wall_pressure(state.box, total) != 0))
    add_wall_pressures(state.box, estimate, averages);
  if (total[integral::hits] > 0) {
    const Estimate rate =
        estimate([&](const auto& part) { return part[integral::hits] / particle_time(state, part); }, 1);
    averages.mean_free_time = Estimate{1 / rate.mean};
    if (rate.error) averages.mean_free_time->error = *rate.error / (rate.mean * rate.mean);
  }
  if (state.epoch.has_sinks) {
    averages.absorption_rate =
        estimate([](const auto& part) { return part[integral::absorbed] / part[integral::duration]; }, 0);
  }
  if (state.epoch.has_steps() && particle_time(state, total) > 0) {
    averages.pair_energy =
        estimate([&](const auto& part) { return part[integral::pair_energy] / particle_time(state, part); }, 0);
  }
  if (!averaging.has_temperature) return averages;
  averages.temperature = Estimate{total[integral::particles] > 0 ? total[integral::heat] / total[integral::particles]
                                                                 : mean_temperature(total)};
  if (is_steady) averages.temperature->error = error_of(bars->variance_of_temperature());
  if (passes_forces) add_bulk_pressures(state, estimate, averages);
  return averages;
}

}  // namespace carom
