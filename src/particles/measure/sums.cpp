#include "particles/measure/sums.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "collide/open_volume.hpp"
#include "core/hash.hpp"
#include "numerics/block_series.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

struct Moments {
  double mass = 0;
  double potential_energy = 0;
  double squared_energies = 0;
  Vec3 expansion{};
  Vec3 momentum{};
  /// Mass times the outer product of the velocity, by tensor_components.
  std::array<double, tensor_components.size()> flux{};
  double rotational_energy = 0;
  std::int64_t sleeping = 0;
  double sleeping_mass = 0;
  double periodic_energy = 0;
  std::array<double, tensor_components.size()> carried{};

  Moments& operator+=(const Moments& other) {
    mass += other.mass;
    potential_energy += other.potential_energy;
    squared_energies += other.squared_energies;
    expansion = expansion + other.expansion;
    momentum = momentum + other.momentum;
    for (std::size_t k = 0; k < flux.size(); ++k) flux[k] += other.flux[k];
    rotational_energy += other.rotational_energy;
    sleeping += other.sleeping;
    sleeping_mass += other.sleeping_mass;
    periodic_energy += other.periodic_energy;
    add_to(carried, other.carried);
    return *this;
  }

  /// Turns the sums of the flights' velocities into those of the true ones.
  void slow_to(double pace) {
    squared_energies *= pace * pace * pace * pace;
    expansion = expansion * pace;
    momentum = momentum * pace;
    for (double& component : flux) component *= pace * pace;
  }
};

void add_spin_and_sleep(const State& state, std::size_t begin, std::size_t end, Moments& sum) {
  constexpr std::size_t prefetch_distance = 16;
  const EpochParameters& epoch = state.epoch;
  // A shear flow turns at half its rate.
  const Vec3 flow_spin{0, 0, -epoch.shear_rate / 2};
  double twice_energy = 0;
  for (std::size_t id = begin; id < end && epoch.has_spin(); ++id) {
    __builtin_prefetch(state.side_of(std::min(id + prefetch_distance, end - 1)).data());
    if (is_absorbed(state.flight(id))) continue;
    const double radius = state.flight(id).radius;
    const double inertia = epoch.inertia_of(state.species[id]) * state.masses[id] * radius * radius;
    twice_energy += inertia * squared_norm(spin_in(state.side_of(id), epoch) - flow_spin);
  }
  const double factor = epoch.scale(state.now) * epoch.pace(state.now);
  sum.rotational_energy = twice_energy * factor * factor / 2;
  for (std::size_t id = begin; id < end && epoch.has_sleepers; ++id) {
    if (!is_asleep(state, id)) continue;
    ++sum.sleeping;
    sum.sleeping_mass += state.masses[id];
  }
}

/// A small system takes hundreds of these sums for each thousand events, so this is written for speed. Only the
/// instance that `IsGeneral` knows of sleepers and flows.
template <std::size_t Dimensions, bool IsGeneral = false>
Moments moments_of(const State& state, std::size_t begin, std::size_t end) {
  using scalar::dot;
  using Vector = scalar::Vector<double, Dimensions>;
  const auto cut = [](const Vec3& vector) {
    Vector kept;
    std::copy_n(vector.begin(), Dimensions, kept.begin());
    return kept;
  };
  const EpochParameters& epoch = state.epoch;
  Vector gravity = cut(epoch.gravity);
  Vector lowest_corner;
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    lowest_corner[axis] = gravity[axis] > 0 ? state.box.size[axis] : 0;
    if (IsGeneral && !epoch.walled[axis]) gravity[axis] = 0;
  }

  const bool is_falling_through = IsGeneral && epoch.has_periodic_gravity();
  Moments sum;
  for_ids(state, begin, end, [&](std::size_t id) {
    const Flight& whole = state.flight(id);
    if (IsGeneral && is_absorbed(whole)) return;
    const struct {
      Vector position;
      Vector velocity;
      double time;
    } flight{cut(whole.position), cut(whole.velocity), whole.time};
    const double mass = state.masses[id];
    const Vector position = scalar::position_at<IsGeneral>(flight, state.now, epoch);
    Vector velocity = scalar::velocity_at<IsGeneral>(flight, state.now, epoch);  // NOLINT(misc-const-correctness)
    if constexpr (IsGeneral) {
      if (epoch.shear_rate != 0) {
        velocity = velocity - epoch.flow_at(position);
        add_to(sum.carried, scalar::carried_momentum(whole, mass, state.now, epoch));
      }
      for (int axis = 0; axis < 3 && is_falling_through; ++axis) {
        const double unwrapped = position[axis] + state.images[id][axis] * epoch.period[axis];
        sum.periodic_energy -= mass * (epoch.gravity[axis] - gravity[axis]) * (unwrapped - lowest_corner[axis]);
      }
    }
    const double twice_energy = mass * dot(velocity, velocity);
    sum.mass += mass;
    sum.squared_energies += twice_energy * twice_energy;
    sum.potential_energy -= mass * dot(gravity, scalar::operator-(position, lowest_corner));
    for (std::size_t axis = 0; axis < Dimensions; ++axis) {
      sum.expansion[axis] += (position[axis] - epoch.size[axis] * 0.5) * velocity[axis] * mass;
      sum.momentum[axis] += mass * velocity[axis];
    }
    for (std::size_t k = 0; k < tensor_size(Dimensions); ++k)
      sum.flux[k] += mass * velocity[tensor_components[k].first] * velocity[tensor_components[k].second];
  });
  return sum;
}

/// The same in an epoch that may have spin, sleepers, drag or a flow.
Moments general_moments_of(const State& state, std::size_t begin, std::size_t end) {
  Moments sum = moments_of<3, true>(state, begin, end);
  add_spin_and_sleep(state, begin, end, sum);
  sum.slow_to(state.epoch.pace(state.now));
  return sum;
}

Moments sum_moments(const State& state, Workers& workers) {
  auto of_block = state.box.dimensions == 2 ? moments_of<2> : moments_of<3>;
  if (state.epoch.materials || state.epoch.has_flow()) of_block = general_moments_of;
  if (state.size() <= Workers::block_size) return of_block(state, 0, state.size());
  std::vector<Moments> blocks(Workers::block_count(state.size()));
  workers.for_blocks(state.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    blocks[begin / Workers::block_size] = of_block(state, begin, end);
  });
  Moments total;
  for (const Moments& block : blocks) total += block;
  return total;
}

}  // namespace

Sums sum_particles(const State& state, Workers& workers) {
  const Moments moments = sum_moments(state, workers);
  const Vec3& momentum = moments.momentum;
  const double kinetic_energy = trace_of(moments.flux) / 2;
  const std::array<bool, 3>& conserved = state.conserved_axes;
  const auto all_freedoms = static_cast<double>(state.present()) * state.box.dimensions;
  Sums sums{.mass = moments.mass,
            .kinetic_energy = kinetic_energy,
            .rotational_energy = moments.rotational_energy,
            .potential_energy = moments.potential_energy,
            .momentum = momentum,
            .freedoms = all_freedoms - static_cast<double>(std::ranges::count(conserved, true)),
            .expansion = moments.expansion,
            .sleeping = moments.sleeping,
            .sleeping_mass = moments.sleeping_mass,
            .periodic_energy = moments.periodic_energy};
  for (std::size_t k = 0; k < sums.carried.size() && state.epoch.shear_rate != 0; ++k)
    sums.carried[k] = moments.carried[k] + state.tally.fluxes.momentum[k].value();
  if (state.epoch.bands) sums.pair_energy = state.tally.pair_energy.value();
  if (moments.squared_energies > 0)
    sums.energy_spread = moments.squared_energies / (4 * kinetic_energy * kinetic_energy);
  if (sums.freedoms == 0) return sums;

  // In the frame of the centre of mass, along the axes where its motion is conserved.
  auto thermal = moments.flux;
  if (sums.freedoms < all_freedoms) {
    Vec3& drift = sums.drift;
    for (int axis = 0; axis < 3; ++axis) drift[axis] = conserved[axis] ? momentum[axis] / moments.mass : 0;
    for (std::size_t k = 0; k < thermal.size(); ++k) thermal[k] -= flux_of_drift(k, drift, momentum, moments.mass);
  }
  sums.temperature = std::max(trace_of(thermal), 0.0) / sums.freedoms;
  for (std::size_t k = 0; k < thermal.size(); ++k) sums.kinetic_stress[k] = thermal[k] * all_freedoms / sums.freedoms;
  return sums;
}

std::array<double, tensor_components.size()> kinetic_stress_integral(
    std::array<double, tensor_components.size()> carried, Vec3 moved, double duration, const State& state,
    const Sums& sums) {
  const EpochParameters& epoch = state.epoch;
  // Under drag, the drift was faster than it is now. This is its r.m.s. value over the stretch, over the present one.
  const double decay = std::min(epoch.drag * duration, 700.0);
  const double earlier =
      decay > 0 ? portable_exp(decay) * std::sqrt(clock_time(duration, 2 * epoch.drag) / duration) : 1;
  // Gravity changes the drift at a constant rate, and so does shear, if the drift crosses the flow.
  Vec3 gained = (epoch.gravity - Vec3{epoch.shear_rate * sums.drift[1], 0, 0}) * duration;
  for (int axis = 0; axis < 3; ++axis) {
    if (state.conserved_axes[axis]) {
      moved[axis] = (sums.momentum[axis] - sums.mass * gained[axis] / 2) * earlier * duration;
    } else {
      gained[axis] = 0;
    }
  }
  const Vec3 mean_drift = (sums.drift - gained * 0.5) * earlier;
  const double all_freedoms = sums.freedoms + static_cast<double>(std::ranges::count(state.conserved_axes, true));
  for (std::size_t k = 0; k < carried.size(); ++k) {
    const auto [row, column] = tensor_components[k];
    carried[k] -= flux_of_drift(k, mean_drift, moved, sums.mass * duration) +
                  sums.mass * duration * gained[row] * gained[column] / 12;
    // The shear stress is left as it is, so that its work is exactly what the balls gain.
    if (epoch.shear_rate == 0 || row == column) carried[k] = carried[k] * all_freedoms / sums.freedoms;
  }
  return carried;
}

std::uint64_t hash_particles(const State& state, Workers& workers) {
  std::vector<Hasher> blocks(Workers::block_count(state.size()));
  workers.for_blocks(state.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    Hasher hasher;
    for_ids(state, begin, end, [&](std::size_t id) {
      if (is_absorbed(state.flight(id))) return;
      const Particle particle = particle_now(state, id);
      for (int axis = 0; axis < 3; ++axis) {
        hasher.add(particle.position[axis]);
        hasher.add(particle.velocity[axis]);
        hasher.add(static_cast<double>(particle.image[axis]));
      }
      for (const double value : state.side_of(id)) hasher.add(value);
    });
    blocks[begin / Workers::block_size] = hasher;
  });
  Hasher total;
  for (const Hasher& block : blocks) total.add(block.value());
  return total.value();
}

double filled_volume(const State& state, Workers& workers) {
  std::vector<ExactSum> parts(static_cast<std::size_t>(workers.count()));
  const double scale = state.epoch.scale(state.now);
  workers.for_blocks(state.size(), [&](std::size_t begin, std::size_t end, int worker) {
    for (std::size_t place = begin; place < end; ++place) {
      if (!is_absorbed(state.flights[place]))
        parts[worker].add(ball_volume(state.flights[place].radius * scale, state.box.dimensions));
    }
  });
  ExactSum filled;
  for (const ExactSum& part : parts) filled += part;
  return filled.value();
}

double packing_fraction_of(const State& state, Workers& workers) {
  const Bounds bounds = bounds_now(state);
  const bool has_moved =
      state.open_bounds && (bounds.low != state.open_bounds->low || bounds.high != state.open_bounds->high);
  const double open = has_moved ? open_share(state.epoch, bounds) : state.epoch.open_share;
  return filled_volume(state, workers) / (volume_of(bounds.size(), state.box.dimensions) * open);
}

double packing_fraction_of(const State& state) {
  OneThread thread;
  return packing_fraction_of(state, thread);
}

}  // namespace carom
