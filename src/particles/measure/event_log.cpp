#include "particles/measure/event_log.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "collide/obstacle_field.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Fills in one side of an event. A ball that has crossed a sheared side gets the velocity of its unwrapped position.
void describe(const EventRecord& record, std::size_t side, const State& state, Event& event) {
  const EpochParameters& epoch = state.epoch;
  const std::array<std::int32_t, 3>& image = state.images[record.id];
  Box box = state.box;
  box.tilt = tilt_at(record.time, epoch);
  event.position[side] = unwrapped_position({.position = record.position, .image = image}, box);
  event.velocity[side] = record.velocity * epoch.pace(record.time);
  if (epoch.is_tilted) event.velocity[side][0] += image[1] * epoch.image_speed;
  event.angular_velocity[side] = record.spin * epoch.pace(record.time);
}

Event::Kind kind_of(PairEvent event) {
  using enum Event::Kind;
  return std::array{pair, step_in, step_out, step_bounce, bond}[static_cast<std::size_t>(event)];
}

BallMotion motion_now(const State& state, std::size_t id) {
  return {label_of(state, id), particle_now(state, id).velocity, spin_now(state, id), is_asleep(state, id)};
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
    Event event{.time = std::min(state.time_at(record.time), state.epoch_end), .particle = label_of(state, record.id)};
    describe(record, 0, state, event);
    if (is_particle(record.partner)) {
      const EventRecord& other = records[++at];
      event.kind = kind_of(record.kind);
      event.partner = label_of(state, other.id);
      describe(other, 1, state, event);
    } else if (record.partner == kick_code) {
      event.kind = Event::Kind::kick;
    } else if (record.partner < kick_code) {
      event.kind = record.is_absorption ? Event::Kind::absorbed_by_wall : Event::Kind::wall;
      event.partner = wall_of(record.partner);
    } else {
      event.kind = record.is_absorption ? Event::Kind::absorbed_by_obstacle : Event::Kind::obstacle;
      event.partner = static_cast<std::int32_t>(state.epoch.obstacles->surfaces()[surface_of(record.partner)].obstacle);
    }
    events.push_back(event);
  }
  records.clear();
  return events;
}

Event event_at_epoch_start(const State& state, Index id, Event::Kind kind) {
  Event event{.time = state.epoch_start, .kind = kind, .particle = label_of(state, id)};
  describe(EventRecord::into(state.flight(id), state.side_of(id), id, look_again, state.epoch), 0, state, event);
  return event;
}

std::vector<BallMotion> motions_now(const State& state) {
  std::vector<BallMotion> motions(state.present());
  for (std::size_t row = 0; row < motions.size(); ++row) motions[row] = motion_now(state, id_in_row(state, row));
  return motions;
}

std::vector<Event> imposed_events(const State& state, std::span<const BallMotion> before) {
  std::vector<Event> events;
  for (Index id = 0; id < state.size(); ++id) {
    const BallMotion now = motion_now(state, id);
    while (!before.empty() && before.front().label < now.label) before = before.subspan(1);
    if (before.empty() || before.front().label != now.label || now == before.front()) continue;
    Event::Kind kind = Event::Kind::imposed;
    if (now.is_asleep != before.front().is_asleep) kind = now.is_asleep ? Event::Kind::sleep : Event::Kind::wake;
    events.push_back(event_at_epoch_start(state, id, kind));
  }
  return events;
}

}  // namespace carom
