#include "particles/protocol/swaps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "core/hash.hpp"
#include "core/random.hpp"
#include "numerics/portable_math.hpp"
#include "particles/measure/sums.hpp"
#include "particles/protocol/capture.hpp"
#include "particles/protocol/swap_neighbours.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"

namespace carom {
namespace {

/// Makes the attempts of one batch, in order. It goes by ids.
class Swapper {
 public:
  Swapper(State& state, const Sums& sums, Workers& workers)
      : state_(state),
        epoch_(state.epoch),
        walls_(bounds_at(0, epoch_)),
        has_surroundings_(epoch_.obstacles || std::ranges::count(epoch_.walled, true) > 0),
        neighbours_(state, workers),
        freedoms_(sums.freedoms),
        heat_(sums.temperature.value_or(0) * sums.freedoms / 2),
        random_(epoch_.seed, Purpose::swap, epoch_.number) {
    pairs_.add(random_.bits());
  }

  void make_attempts(std::uint64_t count) {
    // A large system would wait for memory at every attempt, so some are drawn and fetched together.
    std::array<std::array<Index, 2>, 32> drawn{};
    for (std::uint64_t made = 0; made < count; made += drawn.size()) {
      const std::span some = std::span(drawn).first(std::min<std::uint64_t>(drawn.size(), count - made));
      for (std::uint64_t number = made; auto& pair : some) {
        pair = draw_pair(number++);
        for (const Index id : pair) neighbours_.prefetch(id);
      }
      for (const auto& pair : some) attempt(pair);
    }
  }

 private:
  [[nodiscard]] double radius(Index id) const { return neighbours_.radius(id); }
  [[nodiscard]] std::int32_t species(Index id) const { return neighbours_.species(id); }

  /// The chance of a pair does not depend on the radii, so a swap is proposed as often as its reverse.
  [[nodiscard]] std::array<Index, 2> draw_pair(std::uint64_t number) const {
    Hasher hash = pairs_;
    hash.add(number);
    const std::uint64_t bits = hash.value();
    const auto first = static_cast<Index>((bits >> 32U) * state_.size() >> 32U);
    const auto second = static_cast<Index>((bits & UINT32_MAX) * (state_.size() - 1) >> 32U);
    return {first, second + (second >= first ? 1 : 0)};
  }

  void attempt(const std::array<Index, 2>& pair) {
    const auto [a, b] = pair;
    if (!can_swap(a, b)) return;
    ++state_.swaps.attempts;
    if (!neighbours_.have_room(pair) || !clears_surroundings(a, b) || !clears_surroundings(b, a)) return;
    const double rise = epoch_.has_steps() || epoch_.has_gravity ? rise_in_energy(a, b) : 0;
    if (rise != 0 && !accepts(rise)) return;
    ++state_.swaps.accepted;
    heat_ -= rise;
    exchange(a, b);
  }

  /// A bead of a molecule keeps its species, or the swaps would scramble the molecules.
  [[nodiscard]] bool can_swap(Index a, Index b) const {
    if (species(a) == species(b)) return radius(a) != radius(b);
    return !neighbours_.is_bonded(a) && !neighbours_.is_bonded(b);
  }

  [[nodiscard]] bool clears_surroundings(Index id, Index model) const {
    if (!has_surroundings_) return true;
    const Vec3& position = state_.flight(id).position;
    for (int axis = 0; axis < epoch_.dimensions; ++axis) {
      const double gap = std::min(position[axis] - walls_.low[axis], walls_.high[axis] - position[axis]);
      if (epoch_.walled[axis] && gap < radius(model)) return false;
    }
    return !epoch_.obstacles || !find_obstacle(position, radius(model), species(model), epoch_);
  }

  /// Adds `sign` times the energy that a ball like `model` has in the place of `id`, apart from that with `skipped`.
  void add_pair_energy(Index id, Index model, Index skipped, int sign, ExactSum& energy) const {
    const BandTable& bands = *epoch_.bands;
    neighbours_.grid().any_near(state_.places[id], radius(model), [&](Index place, const Vec3& separation) {
      const Index other = neighbours_.id_at(place);
      if (other == skipped || neighbours_.are_bonded(id, other)) return false;
      const double radii = radius(model) + radius(other);
      energy.add(sign *
                 bands[bands.at_distance(species(model), species(other), squared_norm(separation), radii)].energy);
      return false;
    });
  }

  [[nodiscard]] double rise_in_energy(Index a, Index b) const {
    // The neighbours come in an order that depends on the scheduler, so their sum must be exact.
    ExactSum rise;
    if (epoch_.has_steps()) {
      for (const auto& [id, other] : {std::pair(a, b), {b, a}}) {
        add_pair_energy(id, other, other, 1, rise);
        add_pair_energy(id, id, other, -1, rise);
      }
    }
    const double gained_mass = state_.masses[b] - state_.masses[a];
    for (int axis = 0; axis < epoch_.dimensions; ++axis) {
      const double apart = state_.flight(a).position[axis] - state_.flight(b).position[axis];
      if (epoch_.walled[axis]) rise.add(-gained_mass * epoch_.gravity[axis] * apart);
    }
    return rise.value();
  }

  /// Under a thermostat this is Metropolis's test. At a fixed total energy, the weight of an arrangement is the kinetic
  /// energy that it leaves, to the power of half the degrees of freedom less one.
  [[nodiscard]] bool accepts(double rise) {
    const double luck = random_.uniform();
    const Thermostat& thermostat = state_.conditions.thermostat;
    if (thermostat.kind != Thermostat::Kind::none) return luck < portable_exp(-rise / thermostat.temperature);
    return heat_ > 0 && rise < heat_ && luck < portable_exp((freedoms_ / 2 - 1) * portable_log(1 - rise / heat_));
  }

  /// Unequal masses take their velocities along, which keeps the kinetic energy and the momentum.
  void exchange(Index a, Index b) {
    Flight& first = state_.flight(a);
    Flight& second = state_.flight(b);
    if (state_.masses[a] != state_.masses[b]) {
      const Vec3 flow = epoch_.flow_at(first.position) - epoch_.flow_at(second.position);
      second.velocity = std::exchange(first.velocity, second.velocity + flow) - flow;
      std::swap(state_.masses[a], state_.masses[b]);
    }
    std::swap(first.radius, second.radius);
    std::swap(state_.species[a], state_.species[b]);
    std::ranges::swap_ranges(state_.side.at(state_.places[a]), state_.side.at(state_.places[b]));
    neighbours_.exchange(a, b);
  }

  State& state_;
  const EpochParameters& epoch_;
  Bounds walls_;
  bool has_surroundings_;
  SwapNeighbours neighbours_;
  double freedoms_;
  /// The kinetic energy that the temperature counts, less what the swaps so far have cost.
  double heat_;
  RandomStream random_;
  /// Philox would take longer than a failed attempt does, so pairs come from a hash that it seeds.
  Hasher pairs_;
};

}  // namespace

double plan_swaps(State& state) {
  SwapState& swaps = state.swaps;
  const double rate = state.conditions.swap_rate;
  if (std::exchange(swaps.rate, rate) != rate) swaps.due = never;
  if (rate == 0 || swaps.due < never) return swaps.due;
  // A batch costs about three collisions a particle, since it ends an epoch, and its attempts soon use up the room
  // that the motion has made. The power of two keeps the times from following the system's fluctuations.
  const double interval = floor_power_of_two(std::clamp(12 * state.scales.free_time, 0.5 / rate, 128 / rate));
  swaps.since = state.epoch_start;
  swaps.due = std::max(swaps.since + interval, next_instant(swaps.since));
  return swaps.due;
}

std::optional<double> swap_radii(State& state, Workers& workers) {
  SwapState& swaps = state.swaps;
  if (swaps.due > state.epoch_start) return std::nullopt;
  swaps.owed += swaps.rate * (std::exchange(swaps.due, never) - swaps.since) * static_cast<double>(state.size());
  const double count = std::floor(swaps.owed);
  swaps.owed -= count;
  if (std::exchange(swaps.counts_anew, false)) swaps.attempts = swaps.accepted = 0;
  if (state.size() < 2) return std::nullopt;

  if (state.epoch.bands && state.captures.size() != state.size()) recapture(state, workers);
  const bool has_energies = state.epoch.has_steps() || state.epoch.has_gravity;
  const Sums before = has_energies ? sum_particles(state, workers) : Sums{};
  const std::int64_t accepted = swaps.accepted;
  Swapper(state, before, workers).make_attempts(static_cast<std::uint64_t>(count));
  if (swaps.accepted == accepted || !has_energies) return std::nullopt;

  if (state.epoch.has_steps()) recapture(state, workers);
  if (state.conditions.thermostat.kind != Thermostat::Kind::none || !before.temperature) return std::nullopt;
  const Sums after = sum_particles(state, workers);
  const double rise = (after.pair_energy - before.pair_energy) + (after.potential_energy - before.potential_energy);
  return rise != 0 ? std::optional(std::max(*before.temperature - 2 * rise / before.freedoms, 0.0)) : std::nullopt;
}

}  // namespace carom
