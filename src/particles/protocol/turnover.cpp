#include "particles/protocol/turnover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <type_traits>

#include "core/random.hpp"
#include "numerics/portable_math.hpp"
#include "particles/protocol/inlet.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/source_mass.hpp"

namespace carom {
namespace {

using Identity = TurnoverState::Identity;

/// A ball is due if only rounding keeps what is owed from a whole one.
constexpr double whole_ball = 1 - 1e-9;
/// A batch comes early by this share of a ball, so that rounding cannot push one that is due at the end past it.
constexpr double haste = 5e-10;

bool brings_back(const ParticleSource& source, std::int32_t species) {
  return source.recycles && (source.species == species || source.species == ParticleSource::every_species);
}

/// How many balls a source inserts at once: few beside the system, and beside what its region holds.
double batch_of(const ParticleSource& source, const State& state) {
  const double radius = source.recycles ? state.scales.mean_radius : source.radii.front();
  const double most = balls_in_region(source, radius, state.box.dimensions) / 32;
  return std::max(std::floor(std::min(static_cast<double>(state.size()) / 512, most)), 1.0);
}

/// How many particles an epoch should absorb. Those that wait for its end crowd the lists of the sink's neighbours, and
/// are missed if they are to come back.
double absorptions_wanted(const State& state) {
  const auto count = static_cast<double>(state.size());
  double wanted = std::min(count / 32, 4 * std::sqrt(count)) + 1;
  for (const ParticleSource& source : state.conditions.sources) {
    if (source.recycles) wanted = std::min(wanted, batch_of(source, state));
  }
  return wanted;
}

/// Makes each array hold the particles whose present ids are listed, in that order.
void reorder(State& state, const std::vector<Index>& ids) {
  const auto gather = [&](auto& values) {
    if (values.empty()) return;
    std::remove_reference_t<decltype(values)> gathered(ids.size());
    std::ranges::transform(ids, gathered.begin(), [&](Index id) { return values[id]; });
    values = std::move(gathered);
  };
  BigVector<Flight> flights(ids.size());
  SideState side{state.side.width, BigVector<double>(state.side.width * ids.size())};
  for (std::size_t id = 0; id < ids.size(); ++id) {
    flights[id] = state.flight(ids[id]);
    std::ranges::copy(state.side_of(ids[id]), side.at(id).begin());
  }
  state.flights = std::move(flights);
  state.side = std::move(side);
  state.places.resize(ids.size());
  std::iota(state.places.begin(), state.places.end(), Index{0});
  gather(state.masses);
  gather(state.species);
  gather(state.images);
  gather(state.labels);
  gather(state.flow_paths);
  gather(state.sleep.anchors);
  state.captures.reset();
}

void give_labels(State& state) {
  if (!state.labels.empty() || state.turnover.next_label > 0) return;
  state.labels.resize(state.size());
  std::iota(state.labels.begin(), state.labels.end(), 0);
  state.turnover.next_label = std::ssize(state);
}

void append(const Identity& ball, const Flight& flight, State& state) {
  if (!state.sleep.anchors.empty()) state.sleep.anchors.push_back({flight.position, state.epoch_start});
  if (!state.flow_paths.empty()) state.flow_paths.push_back({0, flight.position[1]});
  state.places.push_back(static_cast<Index>(state.size()));
  state.flights.push_back(flight);
  state.side.values.insert(state.side.values.end(), state.side.width, 0.0);
  state.masses.push_back(ball.mass);
  state.species.push_back(ball.species);
  state.images.push_back({0, 0, 0});
  state.labels.push_back(ball.label);
  ++state.turnover.inserted;
}

/// The radius depends on the label alone, so a ball that has found no room is not passed over for a smaller one.
Identity next_ball_of(const ParticleSource& source, const State& state) {
  const std::int64_t label = state.turnover.next_label;
  RandomStream random(state.epoch.seed, Purpose::new_radius, static_cast<std::uint64_t>(label));
  const double radius = source.radii[random.below(source.radii.size())];
  return {static_cast<std::int32_t>(label), source.species, radius, mass_from(source, radius, state.box.dimensions)};
}

/// Appends the balls that one source has for the system, and returns how many.
std::size_t feed_from(const ParticleSource& source, TurnoverState::Feed& feed, State& state) {
  TurnoverState& turnover = state.turnover;
  const auto is_own = [&](const Identity& ball) { return brings_back(source, ball.species); };
  feed.is_blocked = false;
  if (feed.owed < whole_ball && std::ranges::none_of(turnover.waiting, is_own)) return 0;

  give_labels(state);
  Inlet inlet(source, state);
  const std::size_t before = state.size();
  const auto insert = [&](const Identity& ball) {
    const std::optional<Flight> flight = feed.is_blocked ? std::nullopt : inlet.admit(ball);
    feed.is_blocked = !flight;
    if (flight) append(ball, *flight, state);
    return flight.has_value();
  };
  std::erase_if(turnover.waiting, [&](const Identity& ball) { return is_own(ball) && insert(ball); });
  for (; feed.owed >= whole_ball && turnover.next_label < max_particles && insert(next_ball_of(source, state));
       --feed.owed)
    ++turnover.next_label;
  feed.is_blocked = feed.is_blocked || feed.owed >= whole_ball;
  return state.size() - before;
}

/// An imposed change begins an epoch without inserting, so balls may be due at once.
double time_until_due(const ParticleSource& source, const TurnoverState::Feed& feed, const State& state) {
  if (source.recycles) {
    // In this time, the balls in the way have moved by a few diameters.
    if (feed.is_blocked) return 8 * state.scales.mean_radius / state.scales.rms_speed;
    const auto is_own = [&](const Identity& ball) { return brings_back(source, ball.species); };
    return std::ranges::any_of(state.turnover.waiting, is_own) ? 0 : never;
  }
  if (source.rate == 0) return never;
  const double counted = feed.is_blocked ? feed.owed - std::floor(feed.owed + 1 - whole_ball) : feed.owed;
  return std::max(batch_of(source, state) - counted - haste, 0.0) / source.rate;
}

/// A region that is crowded for a moment can catch up, but not by more balls than it holds.
std::optional<std::string> backlog_fault(std::size_t index, const State& state) {
  const ParticleSource& source = state.conditions.sources[index];
  const double owed = state.turnover.feeds[index].owed;
  if (owed >= whole_ball && state.turnover.next_label >= max_particles) {
    return fmt::format("source {} has used up the {} ids at t = {:.6g}; let it recycle instead", index, max_particles,
                       state.epoch_start);
  }
  if (owed < 16 + 4 * batch_of(source, state) + balls_in_region(source, source.radii.front(), state.box.dimensions) / 2)
    return std::nullopt;
  return fmt::format(
      "source {}, counted from 0, has no room: at t = {:.6g} its region is full, and it is {:.0f} balls behind its "
      "rate "
      "of {}. Use a lower rate, a larger region, or a velocity that carries the balls away",
      index, state.epoch_start, std::floor(owed), source.rate);
}

}  // namespace

double plan_turnover(State& state) {
  TurnoverState& turnover = state.turnover;
  const std::vector<ParticleSource>& sources = state.conditions.sources;
  turnover.feeds.resize(sources.size());
  turnover.limit = INT64_MAX;
  double longest = never;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    if (sources[index].rate == 0) turnover.feeds[index].owed = 0;
    longest = std::min(longest, time_until_due(sources[index], turnover.feeds[index], state));
  }
  if (!state.epoch.has_sinks || state.size() == 0) return longest;

  // A small system runs in strict order anyway, so a ball that is recycled can come back at once.
  const bool is_prompt = state.size() <= 64 && std::ranges::any_of(sources, &ParticleSource::recycles);
  turnover.limit =
      state.tally.absorbed + (is_prompt ? 1 : 8 * static_cast<std::int64_t>(absorptions_wanted(state)) + 16);
  if (is_prompt) return longest;
  if (!(turnover.next_length > 0 && turnover.next_length < never)) turnover.next_length = state.scales.free_time;
  return std::min(longest, floor_power_of_two(turnover.next_length));
}

void remove_absorbed(State& state, double length) {
  TurnoverState& turnover = state.turnover;
  const std::vector<ParticleSource>& sources = state.conditions.sources;
  for (std::size_t index = 0; index < sources.size(); ++index)
    turnover.feeds[index].owed += sources[index].rate * length;
  if (!state.epoch.has_sinks) return;
  const auto absorbed = static_cast<double>(turnover.gone.size());
  if (length > 0) {
    const double longer = std::max(2 * length, turnover.next_length);
    turnover.next_length = std::min(longer, absorbed > 0 ? 1.5 * length * absorptions_wanted(state) / absorbed : never);
  }
  if (turnover.gone.empty()) return;

  give_labels(state);
  for (const Index id : turnover.gone) {
    if (std::ranges::any_of(sources,
                            [&](const ParticleSource& source) { return brings_back(source, state.species[id]); }))
      turnover.waiting.push_back({state.labels[id], state.species[id], state.flight(id).radius, state.masses[id]});
  }
  std::vector<Index> kept(state.present());
  for (std::size_t row = 0; row < kept.size(); ++row) kept[row] = static_cast<Index>(id_in_row(state, row));
  turnover.gone.clear();
  reorder(state, kept);
}

Insertions insert_balls(State& state) {
  const std::vector<ParticleSource>& sources = state.conditions.sources;
  const std::size_t before = state.size();
  Insertions insertions;
  std::vector<std::int32_t> origins;
  for (std::size_t turn = 0; turn < sources.size(); ++turn) {
    // Sources that recycle the same balls take turns to go first.
    const std::size_t index =
        (turn + static_cast<std::size_t>(state.turnover.inserted) - origins.size()) % sources.size();
    origins.insert(origins.end(), feed_from(sources[index], state.turnover.feeds[index], state),
                   static_cast<std::int32_t>(index));
    if (!insertions.fault) insertions.fault = backlog_fault(index, state);
  }
  if (origins.empty()) return insertions;

  std::vector<Index> order(state.size());
  std::iota(order.begin(), order.end(), Index{0});
  const auto label = [&](Index id) { return state.labels[id]; };
  const auto newcomers = order.begin() + static_cast<std::ptrdiff_t>(before);
  std::ranges::sort(newcomers, order.end(), {}, label);
  std::ranges::inplace_merge(order, newcomers, {}, label);
  for (Index id = 0; id < order.size(); ++id) {
    if (order[id] >= before) insertions.arrivals.emplace_back(id, origins[order[id] - before]);
  }
  reorder(state, order);
  return insertions;
}

}  // namespace carom
