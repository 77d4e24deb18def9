#include "particles/measure/event_log.hpp"

#include <algorithm>
#include <tuple>

#include "collide/obstacle_field.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

Vec3 unwrapped(const Vec3& position, Index id, const State& state) {
  return unwrapped_position({.position = position, .image = state.images[id]}, state.box);
}

BallMotion motion_now(const State& state, std::size_t id) {
  return {velocity_at(state.flight(id), state.now, state.epoch) * state.epoch.pace(state.now), spin_now(state, id),
          is_asleep(state, id)};
}

}  // namespace

std::vector<Event> take_events(State& state) {
  std::vector<EventRecord>& records = state.records;
  std::ranges::sort(records, {}, [](const EventRecord& record) {
    return std::tuple(record.time, rank_of(record.id, record.partner), record.id);
  });
  std::vector<Event> events;
  for (std::size_t at = 0; at < records.size(); ++at) {
    const EventRecord& record = records[at];
    const double pace = state.epoch.pace(record.time);
    Event event{.time = std::min(state.time_at(record.time), state.epoch_end),
                .particle = static_cast<std::int32_t>(record.id),
                .position = {unwrapped(record.position, record.id, state)},
                .velocity = {record.velocity * pace},
                .angular_velocity = {record.spin * pace}};
    if (is_particle(record.partner)) {
      const EventRecord& other = records[++at];
      event.partner = static_cast<std::int32_t>(other.id);
      event.position[1] = unwrapped(other.position, other.id, state);
      event.velocity[1] = other.velocity * pace;
      event.angular_velocity[1] = other.spin * pace;
    } else if (record.partner == kick_code) {
      event.kind = Event::Kind::kick;
    } else if (record.partner < kick_code) {
      event.kind = Event::Kind::wall;
      event.partner = wall_of(record.partner);
    } else {
      event.kind = Event::Kind::obstacle;
      event.partner = static_cast<std::int32_t>(state.epoch.obstacles->surfaces()[surface_of(record.partner)].obstacle);
    }
    events.push_back(event);
  }
  records.clear();
  return events;
}

std::vector<BallMotion> motions_now(const State& state) {
  std::vector<BallMotion> motions(state.size());
  for (std::size_t id = 0; id < motions.size(); ++id) motions[id] = motion_now(state, id);
  return motions;
}

std::vector<Event> imposed_events(const State& state, std::span<const BallMotion> before) {
  std::vector<Event> events;
  for (Index id = 0; id < state.size(); ++id) {
    const BallMotion now = motion_now(state, id);
    if (now == before[id]) continue;
    Event::Kind kind = Event::Kind::imposed;
    if (now.is_asleep != before[id].is_asleep) kind = now.is_asleep ? Event::Kind::sleep : Event::Kind::wake;
    events.push_back({.time = state.epoch_start,
                      .kind = kind,
                      .particle = static_cast<std::int32_t>(id),
                      .position = {unwrapped(state.flight(id).position, id, state)},
                      .velocity = {now.velocity},
                      .angular_velocity = {now.spin}});
  }
  return events;
}

}  // namespace carom
