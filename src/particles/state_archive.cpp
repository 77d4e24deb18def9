#include "particles/state_archive.hpp"

#include <numeric>

#include "collide/obstacle_field.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

void transfer_wall(Archive& archive, Wall& wall) { archive(wall.temperature, wall.amplitude, wall.frequency); }

void transfer_obstacles(Archive& archive, std::vector<Obstacle>& obstacles) {
  std::vector<std::uint8_t> shapes;
  shapes.reserve(obstacles.size());
  for (const Obstacle& obstacle : obstacles) shapes.push_back(static_cast<std::uint8_t>(obstacle.index()));
  archive(shapes);
  archive.seal();
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    if (archive.is_loading())
      obstacles.push_back(std::array<Obstacle, 3>{FixedBall{}, Segment{}, Plane{}}.at(shapes[index]));
    if (auto* ball = std::get_if<FixedBall>(&obstacles[index])) archive(ball->center, ball->radius);
    if (auto* segment = std::get_if<Segment>(&obstacles[index])) archive(segment->from, segment->to);
    if (auto* plane = std::get_if<Plane>(&obstacles[index])) archive(plane->point, plane->normal);
  }
}

void transfer_space(Archive& archive, Space& space) {
  archive(space.growth, space.reach, space.contacts, space.restitution, space.wall_restitution, space.collapse_time,
          space.hop_time, space.kick_rate, space.kick_temperature, space.seed, space.epoch, space.horizon,
          space.touching_images);
  for (WallState& wall : space.walls) {
    transfer_wall(archive, wall);
    archive(wall.phase);
  }
  std::vector<Obstacle> obstacles;
  if (space.obstacles) obstacles.assign(space.obstacles->obstacles().begin(), space.obstacles->obstacles().end());
  transfer_obstacles(archive, obstacles);
  archive.seal();
  if (archive.is_loading() && !obstacles.empty())
    space.obstacles = std::make_shared<ObstacleField>(obstacles, space.dimensions);
}

/// They are stored by id.
void transfer_flights(Archive& archive, State& state) {
  if (archive.is_loading()) {
    archive.in_bulk(state.flights);
    state.places.resize(state.size());
    std::iota(state.places.begin(), state.places.end(), Index{0});
    return;
  }
  std::uint64_t count = state.size();
  archive(count);
  constexpr std::size_t piece_size = 16384;
  std::vector<Flight> piece;
  for (std::size_t first = 0; first < count; first += piece_size) {
    piece.resize(std::min<std::size_t>(piece_size, count - first));
    for_ids(state, first, first + piece.size(), [&](std::size_t id) { piece[id - first] = state.flight(id); });
    archive.bytes(std::as_writable_bytes(std::span(piece)));
  }
}

}  // namespace

void transfer(Archive& archive, State& state) {
  Box& box = state.box;
  archive(box.dimensions, box.size, box.boundary, box.gravity);
  archive.seal();
  if (archive.is_loading()) state.space = space_of(box);
  transfer_space(archive, state.space);

  auto& [collisions, thermostat, walls] = state.conditions;
  archive(collisions.restitution, collisions.wall_restitution, collisions.collapse_time, thermostat.kind,
          thermostat.temperature, thermostat.rate);
  for (Wall& wall : walls) transfer_wall(archive, wall);

  auto& [smallest, mean, largest, spacing, rms_speed, top_speed, free_time] = state.scales;
  archive(smallest, mean, largest, spacing, rms_speed, top_speed, free_time, state.has_scatterers, state.start_speed);
  transfer_flights(archive, state);
  archive.in_bulk(state.images);
  archive(state.masses, state.species, state.epoch_start, state.epoch_end, state.now, state.time,
          state.thermostat_start, state.rescalings, state.growth);

  Tally& tally = state.tally;
  tally.carry();  // Or its digits would depend on the scheduler.
  archive(tally.collisions, tally.wall_collisions, tally.guarded_collisions, tally.kicks, tally.virial,
          tally.wall_impulse, tally.obstacle_impulse);
  // One scheduler moves on to the next tick only with an event.
  state.stall_watch.count(state.now, 0);
  archive(state.stall_watch);
  archive.seal();
}

}  // namespace carom
