#include "particles/measure/pressure_gauge.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Short blocks give even a short run an error bar. In a large system, though, the end of each block costs a pass
/// through all particles, so the blocks are longer there.
double first_block_length(const State& state) {
  // The free time is estimated as a fluid's, whose compressibility is at most about 30.
  const double crowding = std::max(state.final_compressibility.value_or(0) / 30, 1.0);
  return floor_power_of_two(state.scales.free_time / crowding * (state.size() < 50'000 ? 0.5 : 2));
}

/// While radii grow, or a gas cools with nothing to drive it, there is no steady state that a transient could lead to.
bool can_settle(const State& state) {
  if (!state.conditions.sources.empty()) return true;
  const bool cools = state.epoch.pairs_are_inelastic() || state.conditions.drag > 0;
  return !state.growth && (!cools || state.epoch.has_gravity || squared_driven_speed(state) > 0);
}

/// Under shear, the kinetic stress needs no samples, since it is integrated exactly.
void add_sample(const State& state, const Sums& sums, Integrals& integrals) {
  if (state.epoch.shear_rate == 0)
    add_to(std::span(integrals).subspan(integral::kinetic_stress, tensor_components.size()), sums.kinetic_stress);
  integrals[integral::potential_energy] += sums.potential_energy;
  integrals[integral::energy_spread] += sums.energy_spread;
}

void add_room(const Vec3& size, double duration, const EpochParameters& epoch, Integrals& integrals) {
  RoomIntegral room;
  room.add(size, duration, epoch);
  integrals[integral::volume] += room.volume;
  add_to(std::span(integrals).subspan(integral::area, room.area.size()), room.area);
}

/// Version 1 held the whole stress in the virial's place. Its kinetic part is taken to be the same in all directions.
void upgrade_block(Integrals& block, const State& state) {
  add_room(state.box.size, block[integral::duration], state.epoch, block);
  for (std::size_t k = 0; k < tensor_components.size(); ++k) {
    const auto [row, column] = tensor_components[k];
    if (row != column || row >= state.box.dimensions) continue;
    block[integral::kinetic_stress + k] = static_cast<double>(state.size()) * block[integral::temperature];
    block[integral::virial + k] -= block[integral::kinetic_stress + k];
  }
}

}  // namespace

PressureGauge::Reading::Reading(const State& state, const Sums& sums)
    : time(state.time),
      time_in_epoch(state.now),
      hits(2 * state.tally.collisions + state.tally.wall_collisions),
      energy(state.tally.energy.coefficients()),
      momentum(sums.momentum),
      expansion(sums.expansion),
      carried(sums.carried),
      particles(static_cast<std::int64_t>(state.present())),
      absorbed(state.tally.absorbed) {
  if (state.epoch.bands)
    pair_energy = sums.pair_energy * real_time(state.now, state.epoch.drag) - state.tally.timed_pair_energy.value();
  for (int k = 0; k < (state.box.dimensions == 2 ? 3 : 6); ++k) virial[k] = state.tally.virial[k].value();
  for (std::size_t k = 0; k < twist.size() && state.epoch.has_spin(); ++k) twist[k] = state.tally.twist[k].value();
  for (int wall = 0; wall < wall_count; ++wall) {
    if (state.epoch.walled[axis_of(wall)]) wall_impulse[wall] = state.tally.wall_impulse[wall].value();
  }
}

PressureGauge::PressureGauge(const State& state, const Sums& sums, bool finds_transient)
    : last_(state, sums),
      can_settle_(can_settle(state)),
      finds_transient_(finds_transient),
      first_length_(first_block_length(state)),
      blocks_(state.time, first_length_) {
  boundaries_.read(state, 0);
  plan_sample(state);
}

void PressureGauge::plan_sample(const State& state) {
  // Each sample costs a pass over the particles. A large system that keeps its energy has no oscillation as fast as the
  // early blocks, so those take no sample, and use the pass at their end instead. The same goes for shear, under which
  // the temperature and the stress need no samples.
  const double doublings = blocks_.length() < never ? blocks_.length() / first_length_ : 0;
  double wanted = std::min(doublings, 16.0);
  if (state.conserves_energy || state.epoch.shear_rate != 0) wanted = doublings >= (state.size() < 64 ? 1 : 32) ? 1 : 0;
  next_sample_ = never;
  if (samples_ >= wanted) return;
  RandomStream random(state.epoch.seed, Purpose::sample_time, std::bit_cast<std::uint64_t>(blocks_.next_boundary()),
                      static_cast<std::uint64_t>(samples_));
  next_sample_ = blocks_.next_boundary() - (wanted - samples_ - random.uniform()) / wanted * blocks_.length();
}

void PressureGauge::add_since_last(const Reading& now, const State& state, const Sums& sums,
                                   Integrals& integrals) const {
  const EpochParameters& epoch = state.epoch;
  const double duration = now.time - last_.time;
  integrals[integral::duration] += duration;
  integrals[integral::hits] += static_cast<double>(now.hits - last_.hits);
  const auto add_changes = [&](std::size_t first, const auto& before, const auto& after) {
    for (std::size_t k = 0; k < after.size(); ++k) integrals[first + k] += after[k] - before[k];
  };
  add_changes(integral::virial, last_.virial, now.virial);
  add_changes(integral::twist, last_.twist, now.twist);
  add_changes(integral::wall_impulse, last_.wall_impulse, now.wall_impulse);
  add_changes(integral::momentum, last_.momentum, now.momentum);
  add_changes(integral::expansion, last_.expansion, now.expansion);
  integrals[integral::absorbed] += static_cast<double>(now.absorbed - last_.absorbed);
  if (!(duration > 0)) return;

  // Where walls move or the energy varies, both readings come from the same epoch, so its clock can be used.
  add_room(mean_bounds(last_.time_in_epoch, now.time_in_epoch, epoch).size(), duration, epoch, integrals);
  integrals[integral::pair_energy] += now.pair_energy - last_.pair_energy;
  double temperature = 0;
  if (epoch.shear_rate != 0 && sums.temperature) {
    auto carried = now.carried;
    for (std::size_t k = 0; k < carried.size(); ++k) carried[k] -= last_.carried[k];
    const auto stress =
        kinetic_stress_integral(carried, (last_.momentum + now.momentum) * (duration / 2), duration, state, sums);
    add_to(std::span(integrals).subspan(integral::kinetic_stress, stress.size()), stress);
    temperature = trace_of(stress) / (static_cast<double>(now.particles) * epoch.dimensions * duration);
  } else {
    temperature = mean_temperature_until(now, state, sums);
  }
  if (changes_number(state.conditions)) {
    // So far, the exact mean of the energy has been shared among the particles that are left.
    const double heat = temperature * static_cast<double>(now.particles);
    const double particles = static_cast<double>(last_.particles + now.particles) / 2;
    temperature = particles > 0 ? heat / particles : 0;
    integrals[integral::particles] += particles * duration;
    integrals[integral::heat] += heat * duration;
  }
  integrals[integral::temperature] += temperature * duration;
}

double PressureGauge::mean_temperature_until(const Reading& now, const State& state, const Sums& sums) const {
  const EpochParameters& epoch = state.epoch;
  const double since = epoch.energy_clock(last_.time_in_epoch);
  const double span = epoch.energy_clock(now.time_in_epoch) - since;
  if (!epoch.energy_varies || !sums.temperature || !(span > 0)) return sums.temperature.value_or(0);

  const auto change = [&](std::size_t power) { return now.energy[power] - last_.energy[power]; };
  const double by_events = (change(0) + (change(1) + (change(2) + change(3) * since) * since) * since) / span;
  // Along a conserved axis, gravity only speeds up the drift, which the temperature leaves out.
  Vec3 gravity = epoch.gravity;
  for (int axis = 0; axis < 3; ++axis) gravity[axis] = state.conserved_axes[axis] ? 0 : gravity[axis];
  const double pull = (sums.mass - sums.sleeping_mass) * squared_norm(gravity);
  const double by_falling = (dot(gravity, sums.momentum) - pull * span / 3) * span / 2;
  // Under drag, the tally has followed the temperature of the flights, which is integrated over the energy clock.
  const double pace = epoch.pace(now.time_in_epoch);
  const double temperature =
      std::max(*sums.temperature / (pace * pace) - 2 * (by_events + by_falling) / sums.freedoms, 0.0);
  return epoch.drag > 0 ? temperature * (span / (now.time - last_.time)) : temperature;
}

void PressureGauge::finish_samples(const State& state, const Sums& sums, Integrals& integrals) const {
  if (samples_ == 0) add_sample(state, sums, integrals);
  const double weight = integrals[integral::duration] / std::max(samples_, 1);
  const std::size_t first = state.epoch.shear_rate == 0 ? integral::kinetic_stress : integral::potential_energy;
  for (double& sum : std::span(integrals).first(integral::twist).subspan(first)) sum *= weight;
}

void PressureGauge::read(const State& state, const Sums& sums) {
  const Reading now(state, sums);
  add_since_last(now, state, sums, open_);
  last_ = now;
}

void PressureGauge::attend(const State& state, const Sums& sums) {
  if (state.time >= next_sample_) {
    add_sample(state, sums, open_);
    ++samples_;
  } else {
    read(state, sums);
    finish_samples(state, sums, open_);
    blocks_.close_block(open_);
    boundaries_.read(state, blocks_.blocks().size());
    open_ = {};
    samples_ = 0;
  }
  plan_sample(state);
}

Averages PressureGauge::averages(const State& state, const Sums& sums) const {
  Integrals open = open_;
  add_since_last(Reading(state, sums), state, sums, open);
  finish_samples(state, sums, open);
  Averages averages =
      average_blocks(blocks_, open, {can_settle_, finds_transient_, sums.temperature.has_value()}, state);
  if (averages.duration > 0)
    boundaries_.add_to(averages, state, blocks_.blocks().size() - static_cast<std::size_t>(averages.blocks));
  return averages;
}

void PressureGauge::transfer(Archive& archive, std::uint32_t version) {
  archive(last_.time, last_.time_in_epoch, last_.hits, last_.virial, last_.wall_impulse, last_.energy[0],
          last_.energy[1], last_.energy[2], last_.momentum, last_.expansion, can_settle_, finds_transient_,
          first_length_, blocks_);
  GaugeSeries::transfer_block(archive, open_);
  archive(samples_, next_sample_);
  // Earlier versions have no totals of the boundaries, whose estimates then begin with the next block.
  if (version >= 3) archive(boundaries_);
  if (version < 3) boundaries_ = {};
  if (version >= 4) archive(last_.energy[3], last_.twist);
  if (version >= 5) archive(last_.carried, last_.particles, last_.absorbed);
  if (version >= 6) archive(last_.pair_energy);
}

void PressureGauge::load_first_version(Archive& archive, const State& state, const Sums& sums) {
  std::optional<double> temperature;
  std::array<double, tensor_components.size()> kinetic_stress{};
  double shortest_pause = 0;
  archive(last_.time, temperature, kinetic_stress, last_.hits, last_.virial, last_.wall_impulse, shortest_pause,
          blocks_);
  GaugeSeries::transfer_block(archive, open_);
  archive(samples_);
  for (Integrals& block : blocks_.blocks()) upgrade_block(block, state);
  upgrade_block(open_, state);
  std::fill(open_.begin() + integral::kinetic_stress, open_.end(), 0);
  finds_transient_ = false;
  boundaries_ = {};
  samples_ = 0;
  plan_sample(state);

  // The tally has not followed the energy since the last reading, so that stretch gets the trapezoid rule.
  Sums between = sums;
  between.temperature = (temperature.value_or(0) + sums.temperature.value_or(0)) / 2;
  read(state, between);
}

}  // namespace carom
