#include "support/all_pairs.hpp"

#include <algorithm>
#include <compare>
#include <optional>
#include <vector>

#include "carom/core/error.hpp"
#include "collide/drag_clock.hpp"
#include "collide/heat_bath.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/pair.hpp"
#include "collide/sleeper.hpp"
#include "collide/step.hpp"
#include "collide/wall.hpp"
#include "particles/protocol/epochs.hpp"
#include "particles/state/solo_events.hpp"

namespace carom::test {
namespace {

/// The members' order is the order of events. `second` is an id, or the code of a wall, a kick or a surface.
struct Event {
  double time = never;
  Index first = 0;
  Partner second = 0;
  Vec3 shift{};
  auto operator<=>(const Event&) const = default;
};

/// Every pair's next collision, among the images that it can meet before `end`.
class Table {
 public:
  Table(State& state, double end) : state_(state), end_(end), rows_(state.size()) {
    for (std::size_t id = 0; id < state.size(); ++id) rows_[id].resize(id + 1);
    for (Index id = 0; id < state.size(); ++id) {
      for (Index other = 0; other <= id; ++other) fill(other, id);
    }
  }

  void run() {
    for (Event event = first_event(); event.time < end_; event = first_event()) {
      state_.now = event.time;
      Tally& tally = state_.tally;
      const EpochParameters& epoch = state_.epoch;
      if (is_particle(event.second) && epoch.bands) {
        PairTerms terms;
        const BandEvent met = tally.meet(state_.ball(event.first), state_.ball(event.second),
                                         state_.band_of(event.first, event.second), event.time, epoch, 1, terms);
        tally.take(terms, epoch);
        state_.set_band(event.first, event.second, met.band);
        refill(event.second);
      } else if (is_particle(event.second)) {
        tally.collide(state_.ball(event.first), state_.ball(event.second),
                      state_.contact_factor(event.first, event.second), event.time, event.shift, epoch, 1);
        refill(event.second);
      } else {
        apply_solo_event(state_.ball(event.first), event.first, {event.time, event.second}, event.shift, epoch, tally,
                         1);
      }
      refill(event.first);
      if (is_epoch_exhausted(state_)) cut_epoch_short(state_, event.time);
      end_ = std::min(end_, epoch.horizon);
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

  void refill(Index id) {
    for (Index other = 0; other < state_.size(); ++other) fill(std::min(id, other), std::max(id, other));
  }

  /// Visits every whole shift between two, and `beyond` more along periodic axes.
  template <class Visit>
  void for_shifts(const Vec3& from, const Vec3& to, int beyond, const Visit& visit) const {
    std::array<int, 3> least{};
    std::array<int, 3> most{};
    for (int axis = 0; axis < 3; ++axis) {
      if (state_.epoch.period[axis] == 0) continue;
      least[axis] = static_cast<int>(std::min(from[axis], to[axis])) - beyond;
      most[axis] = static_cast<int>(std::max(from[axis], to[axis])) + beyond;
    }
    for (int x = least[0]; x <= most[0]; ++x) {
      for (int y = least[1]; y <= most[1]; ++y) {
        for (int z = least[2]; z <= most[2]; ++z)
          visit({static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)});
      }
    }
  }

  [[nodiscard]] Event first_alone(Index id) const {
    const EpochParameters& epoch = state_.epoch;
    const Flight& flight = state_.flight(id);
    if (is_asleep(flight, epoch) || is_absorbed(flight)) return {};
    const WallHit hit = first_wall_hit(flight, epoch);
    Event first{hit.time, id, wall_code(hit.wall)};
    if (epoch.kick_rate > 0) first = std::min(first, {kick_time(flight, id, epoch), id, kick_code});
    for (std::uint32_t index = 0; epoch.obstacles && index < epoch.obstacles->surfaces().size(); ++index) {
      const Surface& surface = epoch.obstacles->surfaces()[index];
      if (!epoch.obstacle_acts_on(surface.obstacle, state_.species[id])) continue;
      const auto nearest = [&](double time) {
        return nearest_whole(per_axis_product(position_at(flight, time, epoch) - surface.origin, epoch.inverse_period));
      };
      const auto offer = [&](const Vec3& shift) {
        first = std::min(first, {surface.contact_time(flight, shift, epoch), id, surface_code(index), shift});
      };
      if (surface.has_one_image()) {
        offer({});
      } else {
        for_shifts(nearest(state_.now), nearest(end_), 2, offer);
      }
    }
    return first;
  }

  void fill(Index low, Index high) {
    Event& entry = rows_[high][low];
    entry = low == high ? first_alone(low) : Event{};
    if (low == high || is_absorbed(state_.flight(low)) || is_absorbed(state_.flight(high))) return;
    const RelativeMotion motion(state_.flight(low), state_.flight(high), state_.contact_factor(low, high),
                                state_.epoch);
    std::optional<MotionInBand> in_band;
    if (const auto& bands = state_.epoch.bands) {
      in_band.emplace(state_.flight(low), state_.flight(high), state_.band_of(low, high), state_.epoch);
      if ((*bands)[state_.band_of(low, high)].captures()) {
        entry = {in_band->end_time(motion.nearest_shift(state_.now)), low, high};
        return;
      }
    }
    const auto offer = [&](const Vec3& shift) {
      const double time = in_band ? in_band->end_time(shift) : motion.contact_time(shift);
      if (time < entry.time) entry = {time, low, high, shift};
    };
    const Vec3 first = motion.nearest_shift(state_.now);
    const Vec3 last = motion.nearest_shift(end_);
    if (!state_.epoch.is_tilted) {
      for_shifts(first, last, 1, offer);
      return;
    }
    // Each row of images has slid along x by another distance.
    for (auto y = static_cast<int>(std::min(first[1], last[1])) - 1; y <= std::max(first[1], last[1]) + 1; ++y) {
      for_shifts(motion.nearest_shift(state_.now, {0, y - first[1], 0}),
                 motion.nearest_shift(end_, {0, y - last[1], 0}), 1, [&](const Vec3& shift) {
                   if (shift[1] == y) offer(shift);
                 });
    }
  }

  State& state_;
  double end_;
  std::vector<std::vector<Event>> rows_;
};

}  // namespace

void advance_all_pairs(State& state, double time) {
  const auto workers = make_workers(1);
  for (;;) {
    const auto end = [&] {
      return time >= state.epoch_end ? state.epoch.horizon : clock_time(time - state.epoch_start, state.epoch.drag);
    };
    // Short stretches keep the images few.
    const double stretch = 4 * state.scales.mean_radius / state.scales.rms_speed;
    while (state.now < end()) Table(state, std::min(state.now + stretch, end())).run();
    collect_absorptions(state);
    state.records.clear();
    if (time <= state.epoch_end) break;
    if (const auto fault = turn_epoch(state, *workers).fault) throw RunError(*fault);
  }
  state.time = time;
}

}  // namespace carom::test
