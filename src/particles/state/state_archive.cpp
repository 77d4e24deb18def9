#include "particles/state/state_archive.hpp"

#include <fmt/format.h>

#include <numeric>
#include <vector>

#include "collide/obstacle_field.hpp"
#include "particles/state/conditions_archive.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

void transfer_epoch(Archive& archive, const Box& box, EpochParameters& epoch) {
  archive.section("space", 4, [&](std::uint32_t version) {
    archive(epoch.growth, epoch.reach, epoch.contacts, epoch.restitution, epoch.wall_restitution, epoch.collapse_time,
            epoch.hop_time, epoch.kick_rate, epoch.kick_temperature, epoch.seed, epoch.number, epoch.horizon,
            epoch.touching_images);
    for (WallState& wall : epoch.walls) {
      transfer_wall(archive, wall);
      archive(wall.phase);
      if (version >= 2) archive(wall.rest);
    }
    if (version >= 2) archive(epoch.elastic_speed);
    if (version >= 3) archive(epoch.inertia, epoch.drag, epoch.has_sleepers, epoch.wake_speed);
    if (version >= 4) archive(epoch.tilt, epoch.size, epoch.origin, epoch.open_share, epoch.open_area);
  });
  std::vector<Obstacle> obstacles;
  if (epoch.obstacles) obstacles.assign(epoch.obstacles->obstacles().begin(), epoch.obstacles->obstacles().end());
  transfer_obstacles(archive, obstacles);
  if (archive.is_loading() && !obstacles.empty())
    epoch.obstacles = std::make_shared<ObstacleField>(obstacles, geometry_of(box));
}

/// Flights are stored by id and field by field, so that their layout in memory is free to change.
void transfer_flights(Archive& archive, State& state) {
  using Row = std::array<double, 8>;
  const std::size_t count = archive.count(state.size(), sizeof(Row));
  if (archive.is_loading()) {
    state.flights.resize(count);
    state.places.resize(count);
    std::iota(state.places.begin(), state.places.end(), Index{0});
  }
  constexpr std::size_t piece_size = 16384;
  std::vector<Row> piece;
  for (std::size_t first = 0; first < count; first += piece_size) {
    piece.resize(std::min(piece_size, count - first));
    if (archive.is_loading()) archive.bytes(std::as_writable_bytes(std::span(piece)));
    for_ids(state, first, first + piece.size(), [&](std::size_t id) {
      Flight& flight = state.flight(id);
      auto& [x, y, z, vx, vy, vz, time, radius] = piece[id - first];
      if (archive.is_loading()) {
        flight = {{x, y, z}, {vx, vy, vz}, time, radius};
      } else {
        piece[id - first] = {flight.position[0], flight.position[1], flight.position[2], flight.velocity[0],
                             flight.velocity[1], flight.velocity[2], flight.time,        flight.radius};
      }
    });
    if (!archive.is_loading()) archive.bytes(std::as_writable_bytes(std::span(piece)));
  }
}

/// The rule goes by its name, and the side state by id.
void transfer_pair_rule(Archive& archive, State& state) {
  std::string name(state.epoch.pair_rule->name);
  archive(name);
  archive.seal();
  if (archive.is_loading()) {
    const PairRule* const rule = find_pair_rule(name);
    if (rule == nullptr) throw Archive::TooNew(fmt::format("the pair rule \"{}\"", name));
    set_pair_rule(state, *rule);
  }
  if (state.side.width == 0) return;
  for (const Index place : state.places) archive.bytes(std::as_writable_bytes(state.side.at(place)));
}

void transfer_tally(Archive& archive, State& state) {
  archive.section("tally", 5, [&](std::uint32_t version) {
    Tally& tally = state.tally;
    archive(tally.collisions, tally.wall_collisions, tally.guarded_collisions, tally.kicks, tally.virial,
            tally.wall_impulse, tally.obstacle_impulse);
    if (version >= 2) tally.energy.transfer(archive, version >= 4);
    if (version >= 4) archive(tally.twist);
    if (version >= 5) archive(tally.absorbed);
    tally.obstacle_momentum.resize(gauged_obstacles(state.epoch));
    if (version >= 3) {
      archive(tally.wall_heat, state.epoch.fluxes, tally.fluxes, state.room);
      for (auto& momentum : tally.obstacle_momentum) archive(momentum);
    }
    // The reference scheduler moves the watch to the next tick only at an event, and the tiled one at every window.
    // This makes both save the same bytes.
    state.stall_watch.count(state.now, 0);
    archive(state.stall_watch);
    archive.seal();
  });
}

/// A pair's band is stored as the number of steps that it is inside, so that the BandTable is free to change.
void transfer_captures(Archive& archive, State& state) {
  const BandTable& bands = *state.epoch.bands;
  std::vector<Index> counts(state.size());
  std::vector<Index> partners;
  std::vector<BandId> depths;
  std::vector<Captures::Entry> entries;
  for (Index id = 0; id < state.size() && !archive.is_loading(); ++id) {
    state.captures.sorted(id, entries);
    for (const auto& [partner, band] : entries) {
      if (bands[band].is_bond()) continue;
      ++counts[id];
      partners.push_back(partner);
      depths.push_back(bands[band].depth);
    }
  }
  archive(counts, partners, depths);
  archive.seal();
  if (!archive.is_loading()) return;

  reset_captures(state);
  for (std::size_t id = 0, at = 0; id < state.size(); ++id) {
    for (const std::size_t end = at + counts.at(id); at < end; ++at) {
      const auto band =
          static_cast<BandId>(bands.outside(state.species[id], state.species.at(partners.at(at))) + depths.at(at));
      state.captures.put(static_cast<Index>(id), partners[at], band);
      state.tally.pair_energy.add(bands[band].energy);
    }
  }
}

void transfer_pairs(Archive& archive, State& state) {
  archive.section("pairs", 1, [&](std::uint32_t /*version*/) {
    archive.in_bulk(state.bonds);
    archive(state.swaps, state.tally.step_events, state.tally.timed_pair_energy);
    archive.seal();
    if (archive.is_loading()) derive_from_conditions(state);
    if (state.epoch.bands) transfer_captures(archive, state);
  });
}

}  // namespace

void transfer(Archive& archive, State& state) {
  bool has_pairs = false;
  archive.section("box", 4, [&](std::uint32_t version) {
    has_pairs = version >= 4;
    archive(state.box.dimensions, state.box.size, state.box.boundary, state.box.gravity);
    if (version >= 3) archive(state.box.tilt);
    if (version == 1) state.defaults = Defaults::of_format_1;
    if (version >= 2) archive(state.defaults);
    archive.seal();
  });
  if (archive.is_loading()) state.epoch = epoch_in(geometry_of(state.box), state.box.gravity);
  transfer_epoch(archive, state.box, state.epoch);
  transfer_conditions(archive, state.conditions);
  archive.section("scales", 4, [&](std::uint32_t version) {
    auto& [smallest, mean, largest, spacing, rms_speed, top_speed, free_time] = state.scales;
    archive(smallest, mean, largest, spacing, rms_speed, top_speed, free_time, state.has_scatterers, state.start_speed);
    if (version >= 2) archive(state.guard);
    if (version >= 3) archive(state.sleep);
    if (version < 4) return;
    archive(state.pistons, state.turnover);
    if (archive.is_there(state.open_bounds)) archive(state.open_bounds->low, state.open_bounds->high);
  });
  archive.section("particles", 3, [&](std::uint32_t version) {
    transfer_flights(archive, state);
    archive.in_bulk(state.images);
    archive(state.masses, state.species);
    if (version >= 2) transfer_pair_rule(archive, state);
    if (version < 3) return;
    archive.in_bulk(state.flow_paths);
    archive(state.labels);
  });
  archive.section("clock", 1, [&](std::uint32_t /*version*/) {
    archive(state.epoch_start, state.epoch_end, state.now, state.time, state.thermostat_start, state.rescalings);
  });
  archive.section("growth", 2, [&](std::uint32_t version) {
    if (archive.is_there(state.growth)) state.growth->transfer(archive, version);
    if (version >= 2) archive(state.final_compressibility);
  });
  transfer_tally(archive, state);
  if (has_pairs) transfer_pairs(archive, state);
  if (!archive.is_loading()) return;
  derive_from_conditions(state);
  note_what_is_conserved(state);
}

}  // namespace carom
