#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "analysis/helfand.hpp"
#include "analysis/histograms.hpp"
#include "collide/material_table.hpp"
#include "particles/measure/flux_totals.hpp"
#include "particles/measure/sums.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Says why fluctuations in this stage cannot give transport coefficients, or nothing if they can.
std::string transport_fault(const AnalysisContext& context) {
  const Box& box = context.subject.box;
  const Conditions& conditions = context.conditions;
  if (context.flow.is_sheared)
    return "shear drives it. Set box.shear_rate = 0 in this stage, or divide the shear stress by the rate instead";
  if (context.flow.has_travelling_walls) return "a wall that travels does work. Make every axis periodic";
  if (context.subject.most_particles) return "sinks and sources change the number of particles. Leave them out";
  if (periodic_axis_count(box) < box.dimensions)
    return "walls take up momentum. Make every axis periodic, or measure heat_by_wall and a profile instead";
  if (context.gravity != Vec3{}) return "gravity speeds it up. Leave box.gravity out in this stage";
  if (context.has_obstacles) return "obstacles take up momentum. Leave them out";
  if (conditions.thermostat.kind != Thermostat::Kind::none)
    return R"(a thermostat changes the energy. Keep it to an earlier stage, and set thermostat.kind = "none" in this)";
  if (conditions.swap_rate > 0)
    return "swaps are no real motion. Keep them to an earlier stage, and set swap.rate = 0 in this";
  if (conditions.drag > 0) return "drag takes up energy and momentum. Set box.drag = 0 in this stage";
  if (context.has_spin)
    return "it leaves out spin. Use a start without spin, and no friction or tangential_restitution up to this stage";
  const MaterialTable materials(conditions);
  if (materials.largest_extra_speed() > 0) return "an extra_speed adds energy. Leave it out, also in [[pair]]";
  if (materials.pairs_are_inelastic())
    return "inelastic collisions lose energy. Use a restitution of 1 for every pair, and no viscoelastic";
  if (context.radii_grow) return "growth changes the energy. Add a stage without growth, and measure in that";
  if (context.subject.particles < 2) return "one particle has no collisions. Use more";
  return context.crossing_time < never ? "" : "nothing moves. Give the particles a temperature";
}

/// The quantities, other than mass, whose flow is coupled to that of heat: each is a weight for every particle. They
/// are the species and, for a spread of sizes or masses, the lowest powers of the radius. Any that depends on the
/// earlier ones is left out, so a pure fluid has none.
std::vector<std::vector<double>> diffusing_weights(std::span<const Particle> particles, std::size_t species) {
  constexpr std::size_t most_species = 8;
  std::vector<std::vector<double>> basis;
  const auto product = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const auto add = [&](const auto& weight_of) {
    std::vector<double> weights(particles.size());
    std::ranges::transform(particles, weights.begin(), weight_of);
    const double before = product(weights, weights);
    for (const std::vector<double>& earlier : basis) {
      const double share = product(weights, earlier) / product(earlier, earlier);
      for (std::size_t id = 0; id < weights.size(); ++id) weights[id] -= share * earlier[id];
    }
    if (product(weights, weights) > 1e-10 * before) basis.push_back(std::move(weights));
  };
  const Particle& unit = particles.front();
  add([&](const Particle& particle) { return particle.mass / unit.mass; });
  for (std::int32_t kind = 0; std::cmp_less(kind, std::min(species, most_species)); ++kind)
    add([&](const Particle& particle) { return particle.species == kind ? 1.0 : 0.0; });
  for (int power = 0; power <= 3; ++power) {
    add([&](const Particle& particle) {
      double weight = 1;
      for (int factor = 0; factor < power; ++factor) weight *= particle.radius / unit.radius;
      return weight;
    });
  }
  basis.erase(basis.begin());
  return basis;
}

/// The shear and the bulk viscosity and the thermal conductivity, from the fluctuations of the momentum and the energy
/// that cross the box at equilibrium. The engine tallies both exactly, so the sampling interval causes no error.
class Transport final : public Analysis {
 public:
  static constexpr const char* name = "transport";
  static constexpr const char* help =
      "Shear and bulk viscosity, and thermal conductivity, of an elastic periodic system.";
  static constexpr AnalysisNeeds needs{.fluxes = true};

  struct Options {};

  static std::vector<Key> keys() { return {}; }

  static constexpr const char* usual_interval_text = "`analysis.interval`, else half the shortest lag of a slope";
  static double usual_interval(const AnalysisContext& context) {
    const double lag = forgetting_time(context.free_time, context.crossing_time);
    return lag < never ? lag / 2 : hundredth_of_run(context);
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    if (const std::string fault = transport_fault(context); !fault.empty())
      table.complain("needs a fluid at equilibrium that conserves energy and momentum, and " + fault);
    return {};
  }

  static double memory(const Options& /*options*/, const AnalysisContext& context) {
    const double coupled = std::min(static_cast<double>(context.subject.species), 8.0) + 4;
    return 8 * coupled * (static_cast<double>(context.subject.particles) + 64 * 50 * (coupled + 5));
  }

  static std::vector<AnalysisFigure> figures() {
    return {{"viscosity", "viscosity", true, "no viscosity: they are too short for it"},
            {"bulk_viscosity", "bulk_viscosity", true},
            {"thermal_conductivity", "thermal_conductivity", true}};
  }
  static std::vector<AnalysisPlot> plots() {
    // The heat has other units, and so may lie many decades from the other two.
    constexpr auto style = AnalysisPlot::Style::logarithmic;
    return {{"Einstein-Helfand curves of the stress", {"shear", "bulk"}, "", "lag", style},
            {"Einstein-Helfand curve of the heat", {"heat"}, "", "lag", style}};
  }

  Transport(const Options& /*options*/, const AnalysisSubject& subject) : subject_(subject), moments_(groups()) {}

  [[nodiscard]] double next_time() const override {
    return static_cast<double>(moments_.samples()) * subject_.times.interval;
  }
  [[nodiscard]] bool needs_last_sample(double /*transient*/) const override { return false; }

  bool sample(const Snapshot& snapshot) override {
    const State& state = *snapshot.state;
    if (moments_.samples() == 0) begin(snapshot);
    collisions_[1] = state.tally.collisions;

    const FluxTotals totals = flux_totals(state, snapshot.workers);
    std::array<double, tensor_components.size()> stress{};
    Vec3 heat = totals.energy;
    for (std::size_t k = 0; k < stress.size(); ++k) {
      stress[k] = totals.kinetic[k] + totals.virial[k];
      // In a fluid that drifts, the stress does work, which is no heat.
      const auto [row, column] = tensor_components[k];
      heat[row] -= stress[k] * drift_[column];
      if (row != column) heat[column] -= stress[k] * drift_[row];
    }
    // In an isotropic fluid, each traceless part of the stress fluctuates as xy does.
    const auto [xx, yy, xy, zz, xz, yz] = stress;
    const int dimensions = subject_.box.dimensions;
    std::vector<double> integrals{xy, (xx - yy) / 2};
    if (dimensions == 3) integrals.insert(integrals.end(), {xz, yz, (xx + yy - 2 * zz) * std::numbers::inv_sqrt3 / 2});
    integrals.push_back(trace_of(stress) / dimensions);
    const std::vector<double> moved = moved_weights(snapshot);
    for (int axis = 0; axis < dimensions; ++axis) {
      integrals.push_back(heat[axis]);
      for (std::size_t k = 0; k < weights_.size(); ++k) integrals.push_back(moved[3 * k + axis]);
    }
    moments_.add(snapshot.time, integrals);
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const double interval = subject_.times.interval;
    std::vector<double> lags{interval};
    while (HelfandMoments::lag_of(lags.size()) * interval <= subject_.measured_time / 4)
      lags.push_back(HelfandMoments::lag_of(lags.size()) * interval);
    const double free_time = static_cast<double>(subject_.particles) * (next_time() - interval) /
                             (2 * static_cast<double>(collisions_[1] - collisions_[0]));
    // The default interval comes from an estimate of the same time, which may be a little short.
    const double lag = 0.75 * forgetting_time(free_time * slowness_, crossing_time_);
    const HelfandMoments::Shortest shortest{std::isnan(lag) ? never : lag / interval, is_simple_};

    AnalysisResult result{.axes = {{"time", lags, Binning::points}},
                          .arrays = {{"samples", {}, {static_cast<double>(moments_.samples())}}}};
    const double scale = 1 / (2 * volume_of(subject_.box.size, subject_.box.dimensions) * temperature_);
    const std::vector<AnalysisFigure> coefficients = figures();
    std::vector<std::string> missing;
    for (std::size_t group = 0; const char* curve : {"shear", "bulk", "heat"}) {
      HelfandMoments::Fit fit = moments_.fit(group, lags.size(), shortest, transient);
      const double factor = group == 2 ? scale / temperature_ : scale;
      for (double& value : fit.curve) value *= factor;
      const Estimate slope = fit.slope.value_or(Estimate{undefined});
      const std::string& key = coefficients[group++].key;
      result.arrays.insert(result.arrays.end(),
                           {{curve, {"time"}, fit.curve},
                            {key, {}, {slope.mean * factor / interval}},
                            {key + "_error", {}, {slope.error.value_or(undefined) * factor / interval}},
                            {key + "_lag", {}, {fit.from * interval}}});
      if (!fit.slope) missing.push_back(key);
    }
    result.note = note_on(missing);
    return result;
  }

  void transfer(Archive& archive, std::uint32_t /*version*/) override {
    archive(temperature_, crossing_time_, slowness_, is_simple_, drift_, collisions_, weights_);
    if (archive.is_loading()) moments_ = HelfandMoments(groups());
    archive(moments_);
  }

 private:
  /// After this time a fluid's fluxes have forgotten their past: in a gas after some collisions, and in a dense fluid
  /// once the particles have had time to move apart.
  static double forgetting_time(double free_time, double crossing_time) {
    return std::max(8 * free_time, crossing_time);
  }

  [[nodiscard]] std::vector<HelfandMoments::Group> groups() const {
    const auto dimensions = static_cast<std::size_t>(subject_.box.dimensions);
    return {{tensor_size(dimensions) - 1}, {1}, {dimensions, weights_.size()}};
  }

  void begin(const Snapshot& snapshot) {
    const State& state = *snapshot.state;
    const Sums sums = sum_particles(state, snapshot.workers);
    temperature_ = sums.temperature.value_or(undefined);
    drift_ = sums.drift;
    crossing_time_ =
        2 * state.scales.mean_radius * std::sqrt(sums.mass / static_cast<double>(state.size()) / temperature_);
    collisions_[0] = state.tally.collisions;
    weights_ = diffusing_weights(snapshot.particles(), subject_.species);
    moments_ = HelfandMoments(groups());

    const std::span particles = snapshot.particles();
    const auto count = static_cast<double>(particles.size());
    for (const Particle& particle : particles) slowness_ += std::sqrt(sums.mass / count / particle.mass) / count;
    const auto [lightest, heaviest] = std::ranges::minmax(state.masses);
    const double freezing = state.box.dimensions == 2 ? 0.68 : 0.495;
    is_simple_ = heaviest <= 2 * lightest && state.scales.largest_radius <= 1.5 * state.scales.smallest_radius &&
                 state.epoch.contacts.is_additive() && !state.epoch.bands &&
                 packing_fraction_of(state, snapshot.workers) <= freezing;
  }

  /// For each of the weights, the weighted sum of the unwrapped positions along each of three axes.
  [[nodiscard]] std::vector<double> moved_weights(const Snapshot& snapshot) const {
    std::vector<double> moved(3 * weights_.size());
    if (moved.empty()) return moved;
    const std::span particles = snapshot.particles();
    sum_in_parts(particles.size(), moved, snapshot.workers,
                 [&](std::size_t begin, std::size_t end, std::span<double> sums) {
                   for (std::size_t id = begin; id < end; ++id) {
                     const Vec3 place = unwrapped_position(particles[id], snapshot.state->box);
                     for (std::size_t at = 0; at < sums.size(); ++at) sums[at] += weights_[at / 3][id] * place[at % 3];
                   }
                 });
    return moved;
  }

  [[nodiscard]] std::string note_on(std::span<const std::string> missing) const {
    if (!missing.empty()) {
      return fmt::format(
          "there is no {}: the measured time is too short for the Einstein-Helfand curve to become "
          "straight; run for longer",
          fmt::join(missing, " or "));
    }
    return subject_.box.dimensions == 3 ? ""
                                        : "in two dimensions, transport coefficients grow slowly with the time and the "
                                          "size of the box; these hold at the lags in analysis/transport";
  }

  AnalysisSubject subject_;
  /// These stay as they are at the first sample.
  double temperature_ = undefined;
  double crossing_time_ = never;
  /// The mean thermal speed, over that at the mean mass. Light particles set the free time, and heavy ones the stress.
  double slowness_ = 0;
  /// Whether this is a fluid of like particles below freezing, which has nothing slower than forgetting_time().
  bool is_simple_ = false;
  Vec3 drift_{};
  std::vector<std::vector<double>> weights_;
  /// The count at the first and at the latest sample.
  std::array<std::int64_t, 2> collisions_{};
  HelfandMoments moments_;
};

}  // namespace

AnalysisKind transport_analysis() { return kind_of<Transport>(); }

}  // namespace carom
