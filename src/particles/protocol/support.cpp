#include "particles/protocol/support.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "collide/level_floor.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/wall.hpp"
#include "particles/protocol/cradle.hpp"
#include "particles/protocol/still_grid.hpp"

namespace carom {
namespace {

/// A ball that could sink by this share of the smallest diameter has lost its support, and so have all that need it.
/// One that lies only a little loosely wakes alone. Otherwise the least quiver deep in a bed would wake all that lies
/// above.
constexpr double falling_depth = 0.125;

/// The balls that count as held, each with the props that hold it. Dropping a ball drops all that cannot do without
/// it. What is left does not depend on the order in which balls are dropped, so all here goes by the flights' places.
class HeldBalls {
 public:
  HeldBalls(std::span<Wakefulness> balls, const State& state, double gap, Workers& workers)
      : balls_(balls),
        state_(state),
        epoch_(state.epoch),
        up_(epoch_.gravity * (-1 / epoch_.gravity_size)),
        gap_(gap),
        fall_(2 * state.scales.smallest_radius * falling_depth),
        grid_(state, state.epoch.contacts.largest_factor(), fall_),
        ids_(state.size()),
        cradles_(state.size()),
        standings_(state.size(), Standing::untried) {
    workers.for_each(ids_.size(), [&](std::size_t id) { ids_[state.places[id]] = static_cast<Index>(id); });
  }

  /// Wakes the sleepers that have lost their support, or lie loosely. Any neighbour counts that is itself held.
  void wake_unsupported(double speed, Workers& workers) {
    depth_ = fall_;
    const auto is_resting = [](Wakefulness ball) { return ball != Wakefulness::moving; };
    find_cradles(is_resting, workers, [&](Index place, std::span<const Prop> props) {
      const bool stays = balls_[place] == Wakefulness::asleep ? lies_firmly(props) : !slips(place, props, speed);
      if (balls_[place] == Wakefulness::gliding) {
        const bool is_alone = std::ranges::all_of(props, [](const Prop& prop) { return prop.partner == fixed_prop; });
        balls_[place] = is_alone ? Wakefulness::slow : Wakefulness::moving;
      }
      if (!stays) balls_[place] = Wakefulness::moving;
    });
    drop_dependants(false);
  }

  /// Keeps a ball on a level floor awake while one that moves touches it, and so on for a few balls along the floor. If
  /// it were stopped at every review, it could never show that it gives way, and would hold up a heap that cannot
  /// stand.
  void keep_pushed_balls_awake() {
    constexpr int longest_row = 4;
    std::vector<Index> on_floor;
    for (Index place = 0; place < balls_.size(); ++place) {
      if (balls_[place] == Wakefulness::slow &&
          lies_on_level_floor(state_.flights[place], state_.species[ids_[place]], epoch_))
        on_floor.push_back(place);
      // Which of the moving balls have been tried depends on the order of the flights, so none may count as dropped.
      if (balls_[place] == Wakefulness::moving) standings_[place] = Standing::untried;
    }
    depth_ = gap_;
    std::vector<Prop> props;
    const auto is_left_alone = [&](Index place) {
      props.clear();
      add_fixed_props(place, props);
      const bool floor_grips = std::ranges::any_of(props, &Prop::has_friction);
      props.clear();
      add_neighbours(place, props);
      // Friction at both contacts can keep a ball from rolling away.
      return std::ranges::none_of(props, [&](const Prop& prop) {
        return balls_[prop.partner] == Wakefulness::moving && !(floor_grips && prop.has_friction);
      });
    };
    for (int step = 0; step < longest_row; ++step) {
      const auto pushed = std::ranges::partition(on_floor, is_left_alone);
      for (const Index place : pushed) balls_[place] = Wakefulness::moving;
      on_floor.erase(pushed.begin(), pushed.end());
    }
  }

  /// Drops the balls that move, and the slow ones that the rest cannot hold closely. Sleepers stay.
  void drop_restless(Workers& workers) {
    depth_ = gap_;
    for (std::size_t place = 0; place < balls_.size(); ++place) {
      if (balls_[place] == Wakefulness::moving) standings_[place] = Standing::dropped;
    }
    const auto is_slow = [](Wakefulness ball) { return ball == Wakefulness::slow; };
    find_cradles(is_slow, workers, [](Index /*place*/, std::span<const Prop> /*props*/) {});
    drop_dependants(true);
  }

  [[nodiscard]] bool is_held(std::size_t place) const { return standings_[place] == Standing::held; }

 private:
  /// A ball that moves is tried only once another needs it.
  enum class Standing : std::uint8_t { untried, held, dropped };

  /// Looks, in parallel, for a cradle for each ball that `is_wanted` and has not been dropped. It then calls
  /// `with_props(place, props)`.
  void find_cradles(const auto& is_wanted, Workers& workers, const auto& with_props) {
    std::vector<Standing> found = standings_;
    workers.for_ranges(balls_.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
      std::vector<Prop> props;
      for (auto place = static_cast<Index>(begin); place < end; ++place) {
        if (!is_wanted(balls_[place]) || standings_[place] == Standing::dropped) continue;
        found[place] = find_own_cradle(place, props) ? Standing::held : Standing::dropped;
        with_props(place, props);
      }
    });
    standings_ = std::move(found);
  }

  /// No ball may sleep where a moving wall can reach it, or against a wall that would heat, drag or absorb it.
  [[nodiscard]] bool is_beside_driving_wall(Index place) const {
    for (int wall = 0; wall < 2 * epoch_.dimensions; ++wall) {
      const WallState& own = epoch_.walls[wall];
      if ((own.amplitude != 0 || own.temperature > 0 || own.velocity != Vec3{} || own.absorbs) &&
          gap_to_wall(state_.flights[place], wall, epoch_) <= std::abs(own.amplitude) + depth_)
        return true;
    }
    return false;
  }

  void add_fixed_props(Index place, std::vector<Prop>& props) const {
    const Flight& flight = state_.flights[place];
    const double reach = depth_;
    for (int wall = 0; wall < 2 * epoch_.dimensions; ++wall) {
      const double gap = gap_to_wall(flight, wall, epoch_);
      if (!epoch_.walled[axis_of(wall)] || gap > reach) continue;
      Vec3 normal{};
      normal[axis_of(wall)] = inward_sign(wall);
      props.push_back({normal, std::max(gap, 0.0), fixed_prop, epoch_.materials->of_wall(wall).grip > 0});
    }
    if (!epoch_.obstacles) return;
    const auto add = [&](const Surface& surface, const Vec3& offset) {
      if (surface.is_beyond_end(offset)) return;
      // A ball would not stay on an obstacle that heats or absorbs it.
      if (const ObstacleRole* role = epoch_.roles ? &epoch_.roles->of(surface.obstacle) : nullptr;
          role != nullptr && (role->absorbs || role->temperature > 0))
        return;
      props.push_back({surface.outward(offset), std::max(surface.distance(offset) - flight.radius, 0.0), fixed_prop,
                       epoch_.materials->of_obstacle(surface.obstacle).grip > 0});
    };
    epoch_.obstacles->for_within(flight.position, flight.radius + reach, state_.species[ids_[place]], epoch_, add);
  }

  void add_neighbours(Index place, std::vector<Prop>& props) const {
    const bool tells_species = !epoch_.contacts.is_additive() || epoch_.materials->tells_species_apart();
    const auto species_of = [&](Index ball) { return tells_species ? state_.species[ids_[ball]] : 0; };
    grid_.for_near(place, [&](Index other, const Vec3& separation) {
      if (standings_[other] == Standing::dropped) return;
      const double contact = (state_.flights[place].radius + state_.flights[other].radius) *
                             epoch_.contacts.factor(species_of(place), species_of(other));
      const double distance = std::sqrt(squared_norm(separation));
      if (contact == 0 || distance - contact > depth_) return;
      props.push_back({separation * (1 / distance), std::max(distance - contact, 0.0), other,
                       epoch_.materials->of_pair(species_of(place), species_of(other)).grip > 0});
    });
  }

  bool find_own_cradle(Index place, std::vector<Prop>& props) {
    props.clear();
    if (is_beside_driving_wall(place)) return false;
    add_fixed_props(place, props);
    add_neighbours(place, props);
    // The order of the props can change the rounding, so it must not depend on the scheduler. The lowest come first,
    // as those are the likeliest to hold the ball.
    std::ranges::sort(props, {}, [&](const Prop& prop) { return std::pair(-dot(prop.normal, up_), prop.normal); });
    const auto cradle = find_cradle(props, up_, depth_, epoch_.dimensions);
    if (cradle) cradles_[place] = *cradle;
    return cradle.has_value();
  }

  /// A sleeper may have twice the gap that a ball needs to fall asleep, so that it does not wake for nothing. That gap
  /// narrows as a bed comes to rest. A ball that touches others below and above need not follow: it would loosen those
  /// above it in turn, and a deep bed would settle all over again.
  [[nodiscard]] bool lies_firmly(std::span<const Prop> props) const {
    const auto touches_from = [&](double side) {
      return std::ranges::any_of(
          props, [&](const Prop& prop) { return prop.gap <= 2 * gap_ && side * dot(prop.normal, up_) > 0; });
    };
    const double depth = touches_from(1) && touches_from(-1) ? fall_ / 2 : 2 * gap_;
    return find_cradle(props, up_, depth, epoch_.dimensions).has_value();
  }

  [[nodiscard]] bool slips(Index place, std::span<const Prop> props, double speed) const {
    const Vec3 turning = spin_in(state_.side.at(place), epoch_) * state_.flights[place].radius;
    return std::ranges::any_of(props, [&](const Prop& prop) {
      return prop.has_friction && prop.gap <= gap_ && squared_norm(cross(turning, prop.normal)) >= speed * speed;
    });
  }

  [[nodiscard]] bool has_lost_prop(Index place) const {
    return std::ranges::any_of(cradles_[place], [&](Partner partner) {
      return partner != fixed_prop && standings_[partner] == Standing::dropped;
    });
  }

  /// Settles whether a ball is held, and appends to `doubted` the balls that this may put in doubt.
  void examine(Index place, std::vector<Prop>& props, std::vector<Index>& doubted) {
    if (standings_[place] == Standing::untried || has_lost_prop(place))
      standings_[place] = find_own_cradle(place, props) ? Standing::held : Standing::dropped;
    if (is_held(place)) {
      std::ranges::copy_if(cradles_[place], std::back_inserter(doubted), [&](Partner partner) {
        return partner != fixed_prop && standings_[partner] == Standing::untried;
      });
      return;
    }
    grid_.for_near(place, [&](Index other, const Vec3& /*separation*/) {
      if (is_held(other)) doubted.push_back(other);
    });
  }

  void drop_dependants(bool spares_sleepers) {
    std::vector<Index> doubted;
    std::vector<Prop> props;
    for (Index first = 0; first < balls_.size(); ++first) {
      if (is_held(first)) doubted.push_back(first);
      while (!doubted.empty()) {
        const Index place = doubted.back();
        doubted.pop_back();
        const bool is_spared = spares_sleepers && balls_[place] == Wakefulness::asleep;
        if (standings_[place] != Standing::dropped && !is_spared) examine(place, props, doubted);
      }
    }
  }

  std::span<Wakefulness> balls_;
  const State& state_;
  const EpochParameters& epoch_;
  const Vec3 up_;
  const double gap_;
  const double fall_;
  /// How far a ball may be able to sink in the present pass.
  double depth_ = 0;
  const StillGrid grid_;
  std::vector<Index> ids_;
  std::vector<Cradle> cradles_;
  std::vector<Standing> standings_;
};

}  // namespace

void settle_sleepers(std::span<Wakefulness> balls, const State& state, double gap, double speed, bool is_calm,
                     Workers& workers) {
  HeldBalls held(balls, state, gap, workers);
  held.wake_unsupported(speed, workers);
  if (is_calm) held.keep_pushed_balls_awake();
  held.drop_restless(workers);
  for (std::size_t place = 0; place < balls.size(); ++place)
    balls[place] = held.is_held(place) ? Wakefulness::asleep : Wakefulness::moving;
}

}  // namespace carom
