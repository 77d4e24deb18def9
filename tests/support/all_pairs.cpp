#include "support/all_pairs.hpp"

#include <algorithm>
#include <compare>
#include <vector>

#include "collide/pair.hpp"
#include "collide/wall.hpp"

namespace carom::test {
namespace {

/// The members' order is the order of events. A wall hit has `second` = the particle count plus the wall's number.
struct Event {
  double time = never;
  std::size_t first = 0;
  std::size_t second = 0;
  Vec3 shift{};
  auto operator<=>(const Event&) const = default;
};

/// Every pair's next collision, among the images that it can meet before `end`.
class Table {
 public:
  Table(State& state, double end) : state_(state), end_(end), rows_(state.size()) {
    for (std::size_t id = 0; id < state.size(); ++id) rows_[id].resize(id + 1);
    for (std::size_t id = 0; id < state.size(); ++id) {
      for (std::size_t other = 0; other <= id; ++other) fill(other, id);
    }
  }

  void run() {
    for (Event event = first_event(); event.time < end_; event = first_event()) {
      state_.now = event.time;
      Flight& flight = state_.flights[event.first];
      const double mass = state_.masses[event.first];
      if (event.second >= state_.size()) {
        const auto wall = static_cast<int>(event.second - state_.size());
        state_.tally.add_wall_hit(wall, bounce(flight, mass, wall, event.time, state_.space), 1);
      } else {
        Flight& other = state_.flights[event.second];
        state_.tally.add(
            collide(flight, mass, other, state_.masses[event.second], event.time, event.shift, state_.space),
            state_.space.dimensions, 1);
        refill(event.second);
      }
      refill(event.first);
    }
    state_.now = end_;
  }

 private:
  [[nodiscard]] Event first_event() const {
    Event first;
    for (const std::vector<Event>& row : rows_) {
      for (const Event& event : row) {
        if (event.time <= first.time && event < first) first = event;
      }
    }
    return first;
  }

  void refill(std::size_t id) {
    for (std::size_t other = 0; other < state_.size(); ++other) fill(std::min(id, other), std::max(id, other));
  }

  void fill(std::size_t low, std::size_t high) {
    Event& entry = rows_[high][low];
    if (low == high) {
      const WallHit hit = first_wall_hit(state_.flights[low], state_.space);
      entry = {hit.time, low, state_.size() + static_cast<std::size_t>(hit.wall)};
      return;
    }
    entry = {};
    const RelativeMotion motion(state_.flights[low], state_.flights[high], state_.space);
    const Vec3 from = motion.nearest_shift(state_.now);
    const Vec3 to = motion.nearest_shift(end_);
    std::array<int, 3> least{};
    std::array<int, 3> most{};
    for (int axis = 0; axis < 3; ++axis) {
      const int beyond = state_.space.period[axis] > 0 ? 1 : 0;
      least[axis] = static_cast<int>(std::min(from[axis], to[axis])) - beyond;
      most[axis] = static_cast<int>(std::max(from[axis], to[axis])) + beyond;
    }
    for (int x = least[0]; x <= most[0]; ++x) {
      for (int y = least[1]; y <= most[1]; ++y) {
        for (int z = least[2]; z <= most[2]; ++z) {
          const Vec3 shift{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
          if (const double time = motion.contact_time(shift); time < entry.time) entry = {time, low, high, shift};
        }
      }
    }
  }

  State& state_;
  double end_;
  std::vector<std::vector<Event>> rows_;
};

}  // namespace

void advance_all_pairs(State& state, double time) {
  while (state.now < time - state.epoch_start) {
    if (state.now == state.epoch_length) {
      end_epoch(state);
      begin_epoch(state);
    }
    // Short stretches keep the images few.
    const double stretch = 4 * state.scales.mean_radius / state.scales.rms_speed;
    Table(state, std::min({state.now + stretch, time - state.epoch_start, state.epoch_length})).run();
  }
  state.time = time;
}

}  // namespace carom::test
