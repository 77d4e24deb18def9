#include "particles/protocol/swaps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "numerics/portable_math.hpp"
#include "particles/measure/sums.hpp"
#include "particles/protocol/capture.hpp"
#include "particles/protocol/still_grid.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"

namespace carom {
namespace {

/// One attempt to swap the particles in two places.
struct SwapAttempt {
  Index a;
  Index b;
  /// A uniform random number, for Metropolis's test.
  double luck;
  /// A ball that was in the way when the attempt was looked at ahead of its turn, or `a`.
  Index obstruction;
};

/// Makes the attempts of one batch, in order.
class Swapper {
 public:
  Swapper(State& state, const Sums& sums)
      : state_(state),
        epoch_(state.epoch),
        walls_(bounds_at(0, epoch_)),
        ids_(ids_by_place(state)),
        grid_(state, epoch_.bands ? epoch_.bands->reach() : epoch_.contacts.largest_factor(), 0),
        is_bonded_(state.bonds.empty() ? 0 : state.size()),
        freedoms_(sums.freedoms),
        heat_(sums.temperature.value_or(0) * sums.freedoms / 2) {
    for (const Bond& bond : state.bonds) is_bonded_[bond.first] = is_bonded_[bond.second] = true;
  }

  /// Every pair is equally likely, whatever the radii, so a swap is proposed as often as its reverse.
  [[nodiscard]] SwapAttempt draw(std::uint64_t number) const {
    RandomStream random(epoch_.seed, Purpose::swap, epoch_.number, number);
    const std::size_t first = random.below(state_.size());
    const std::size_t second = random.below(state_.size() - 1);
    const Index a = state_.places[first];
    return {a, state_.places[second + (second >= first ? 1 : 0)], random.uniform(), a};
  }

  /// Most attempts fail because a ball is in the way, and the search for that ball takes most of the time. Threads can
  /// do it ahead. What they find is only a hint, which make() checks, so it cannot change the result.
  void look_ahead(SwapAttempt& attempt) const {
    if (can_swap(attempt.a, attempt.b))
      attempt.obstruction = find_obstruction(attempt.a, attempt.b).value_or(attempt.a);
  }

  void make(const SwapAttempt& attempt) {
    const auto& [a, b, luck, hint] = attempt;
    if (!can_swap(a, b)) return;
    ++state_.swaps.attempts;
    if (is_in_way(hint, a, b) || is_in_way(hint, b, a) || find_obstruction(a, b) || !clears_surroundings(a, b) ||
        !clears_surroundings(b, a))
      return;
    const double rise = rise_in_energy(a, b);
    if (!accepts(rise, luck)) return;
    ++state_.swaps.accepted;
    heat_ -= rise;
    exchange(a, b);
  }

 private:
  [[nodiscard]] double radius(Index place) const { return state_.flights[place].radius; }
  [[nodiscard]] std::int32_t species(Index place) const { return state_.species[ids_[place]]; }

  /// A bead of a molecule keeps its species, or the swaps would scramble the molecules.
  [[nodiscard]] bool can_swap(Index a, Index b) const {
    if (species(a) == species(b)) return radius(a) != radius(b);
    return is_bonded_.empty() || !(is_bonded_[ids_[a]] || is_bonded_[ids_[b]]);
  }

  [[nodiscard]] bool are_bonded(Index a, Index b) const {
    return !is_bonded_.empty() && is_bonded_[ids_[a]] && (*epoch_.bands)[state_.band_of(ids_[a], ids_[b])].is_bond();
  }

  /// Whether the ball in the place `other` would overlap the one in `place`, once that has become like `model`. A swap
  /// leaves the contact distance of its own two balls as it is.
  [[nodiscard]] bool is_in_way(Index other, Index place, Index model) const {
    if (other == place || other == model) return false;
    const double factor = epoch_.contacts.is_additive() ? 1 : epoch_.contacts.factor(species(model), species(other));
    const double contact = (radius(model) + radius(other)) * factor;
    const Vec3 apart = nearest_image(state_.flights[place].position - state_.flights[other].position, epoch_);
    return squared_norm(apart) < contact * contact && !are_bonded(place, other);
  }

  [[nodiscard]] std::optional<Index> find_obstruction(Index a, Index b) const {
    std::optional<Index> found;
    const auto is_blocked = [&](Index place, Index model) {
      return grid_.any_near(place, radius(model), [&](Index other, const Vec3& /*separation*/) {
        if (is_in_way(other, place, model)) found = other;
        return found.has_value();
      });
    };
    if (radius(a) > radius(b)) std::swap(a, b);
    // Among additive sizes, the ball that shrinks cannot come to overlap.
    if (!is_blocked(a, b) && !epoch_.contacts.is_additive()) is_blocked(b, a);
    return found;
  }

  [[nodiscard]] bool clears_surroundings(Index place, Index model) const {
    const Vec3& position = state_.flights[place].position;
    for (int axis = 0; axis < epoch_.dimensions; ++axis) {
      const double gap = std::min(position[axis] - walls_.low[axis], walls_.high[axis] - position[axis]);
      if (epoch_.walled[axis] && gap < radius(model)) return false;
    }
    return !epoch_.obstacles || !find_obstacle(position, radius(model), species(model), epoch_);
  }

  /// Adds `sign` times the energy that a ball like `model` has in `place`, apart from that with the swap's other ball.
  void add_pair_energy(Index place, Index model, Index skipped, int sign, ExactSum& energy) const {
    const BandTable& bands = *epoch_.bands;
    grid_.any_near(place, radius(model), [&](Index other, const Vec3& separation) {
      if (other == skipped || are_bonded(place, other)) return false;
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
      for (const auto& [place, other] : {std::pair(a, b), {b, a}}) {
        add_pair_energy(place, other, other, 1, rise);
        add_pair_energy(place, place, other, -1, rise);
      }
    }
    const double gained_mass = state_.masses[ids_[b]] - state_.masses[ids_[a]];
    for (int axis = 0; axis < epoch_.dimensions; ++axis) {
      const double apart = state_.flights[a].position[axis] - state_.flights[b].position[axis];
      if (epoch_.walled[axis]) rise.add(-gained_mass * epoch_.gravity[axis] * apart);
    }
    return rise.value();
  }

  /// Under a thermostat this is Metropolis's test. At a fixed total energy, the weight of an arrangement is the kinetic
  /// energy that it leaves, to the power of half the degrees of freedom less one.
  [[nodiscard]] bool accepts(double rise, double luck) const {
    if (rise == 0) return true;
    const Thermostat& thermostat = state_.conditions.thermostat;
    if (thermostat.kind != Thermostat::Kind::none) return luck < portable_exp(-rise / thermostat.temperature);
    return heat_ > 0 && rise < heat_ && luck < portable_exp((freedoms_ / 2 - 1) * portable_log(1 - rise / heat_));
  }

  /// Unequal masses take their velocities along, which keeps the kinetic energy and the momentum.
  void exchange(Index a, Index b) {
    Flight& first = state_.flights[a];
    Flight& second = state_.flights[b];
    if (state_.masses[ids_[a]] != state_.masses[ids_[b]]) {
      const Vec3 flow = epoch_.flow_at(first.position) - epoch_.flow_at(second.position);
      second.velocity = std::exchange(first.velocity, second.velocity + flow) - flow;
      std::swap(state_.masses[ids_[a]], state_.masses[ids_[b]]);
    }
    std::swap(first.radius, second.radius);
    std::swap(state_.species[ids_[a]], state_.species[ids_[b]]);
    std::ranges::swap_ranges(state_.side.at(a), state_.side.at(b));
    grid_.refile(a, second.radius);
    grid_.refile(b, first.radius);
  }

  State& state_;
  const EpochParameters& epoch_;
  Bounds walls_;
  std::vector<Index> ids_;
  StillGrid grid_;
  /// It goes by id, and is empty without bonds.
  std::vector<bool> is_bonded_;
  double freedoms_;
  /// The kinetic energy that the temperature counts, less what the swaps so far have cost.
  double heat_;
};

void make_attempts(std::uint64_t count, State& state, const Sums& sums, Workers& workers) {
  Swapper swapper(state, sums);
  // So few attempts change few of each other's neighbours, and most hints stay good.
  const std::uint64_t stride = std::max<std::size_t>(state.size() / 8, 256);
  const bool looks_ahead = workers.count() > 1 && stride > 1024;
  std::vector<SwapAttempt> attempts;
  for (std::uint64_t first = 0; first < count; first += stride) {
    attempts.resize(std::min(stride, count - first));
    workers.for_each(attempts.size(), [&](std::size_t index) {
      attempts[index] = swapper.draw(first + index);
      if (looks_ahead) swapper.look_ahead(attempts[index]);
    });
    for (const SwapAttempt& attempt : attempts) swapper.make(attempt);
  }
}

}  // namespace

double plan_swaps(State& state) {
  SwapState& swaps = state.swaps;
  const double rate = state.conditions.swap_rate;
  if (std::exchange(swaps.rate, rate) != rate) swaps.due = never;
  if (rate == 0 || swaps.due < never) return swaps.due;
  // A batch costs a few collisions a particle, since it ends an epoch. It has a quarter of an attempt to four attempts
  // for each particle. The power of two keeps the times from following the system's fluctuations.
  const double interval = floor_power_of_two(std::clamp(16 * state.scales.free_time, 0.5 / rate, 4 / rate));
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
  make_attempts(static_cast<std::uint64_t>(count), state, before, workers);
  if (swaps.accepted == accepted || !has_energies) return std::nullopt;

  if (state.epoch.has_steps()) recapture(state, workers);
  if (state.conditions.thermostat.kind != Thermostat::Kind::none || !before.temperature) return std::nullopt;
  const Sums after = sum_particles(state, workers);
  const double rise = (after.pair_energy - before.pair_energy) + (after.potential_energy - before.potential_energy);
  return rise != 0 ? std::optional(std::max(*before.temperature - 2 * rise / before.freedoms, 0.0)) : std::nullopt;
}

}  // namespace carom
