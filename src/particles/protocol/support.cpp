#include "particles/protocol/support.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "collide/obstacle_field.hpp"
#include "collide/wall.hpp"
#include "particles/protocol/cradle.hpp"
#include "particles/schedule/reference/cell_hash.hpp"

namespace carom {
namespace {

/// The balls that count as held, each with the props that hold it. Dropping a ball drops all that cannot do without
/// it. What is left does not depend on the order in which balls are dropped.
class HeldBalls {
 public:
  HeldBalls(std::span<Wakefulness> balls, const State& state, double gap)
      : balls_(balls),
        state_(state),
        epoch_(state.epoch),
        up_(epoch_.gravity * (-1 / epoch_.gravity_size)),
        gap_(gap),
        cells_(state, sleepers_slack * gap),
        cradles_(state.size()),
        is_held_(state.size(), 1) {}

  /// Finds a cradle for every ball, among all its neighbours, and drops the balls that have none.
  void hold_all(double speed, Workers& workers) {
    std::vector<std::uint8_t> has_cradle(balls_.size());
    workers.for_ranges(balls_.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
      std::vector<Prop> props;
      for (auto id = static_cast<Index>(begin); id < end; ++id) {
        has_cradle[id] = !is_beside_driving_wall(id) && find_own_cradle(id, props) ? 1 : 0;
        if (balls_[id] == Wakefulness::slow && slips(id, props, speed)) balls_[id] = Wakefulness::moving;
      }
    });
    is_held_ = std::move(has_cradle);
    drop_dependants(false);
  }

  /// Drops the balls that move, and the slow ones that need them. Sleepers stay.
  void drop_moving() {
    for (std::size_t id = 0; id < balls_.size(); ++id) {
      if (balls_[id] == Wakefulness::moving) is_held_[id] = 0;
    }
    drop_dependants(true);
  }

  [[nodiscard]] bool is_held(std::size_t id) const { return is_held_[id] != 0; }

 private:
  /// A sleeper may have so many times the gap of other balls. Otherwise the least quiver of a ball beneath it could
  /// wake all that lies above.
  static constexpr double sleepers_slack = 3;

  [[nodiscard]] double gap_of(Index id) const {
    return balls_[id] == Wakefulness::asleep ? sleepers_slack * gap_ : gap_;
  }

  /// No ball may sleep where a moving wall can reach it, or against a wall that would heat it.
  [[nodiscard]] bool is_beside_driving_wall(Index id) const {
    for (int wall = 0; wall < wall_count; ++wall) {
      const WallState& own = epoch_.walls[wall];
      if ((own.amplitude != 0 || own.temperature > 0) &&
          gap_to_wall(state_.flight(id), wall, epoch_) <= std::abs(own.amplitude) + gap_of(id))
        return true;
    }
    return false;
  }

  /// Calls `visit(other, separation, gap)` for each ball whose surface is within `reach` of this one's.
  template <class Visit>
  void for_touching(Index id, double reach, const Visit& visit) const {
    const Flight& own = state_.flight(id);
    cells_.for_neighbours(id, [&](Index other, const Vec3& shift) {
      const Flight& flight = state_.flight(other);
      const double contact = (own.radius + flight.radius) * state_.contact_factor(id, other);
      const Vec3 separation = scalar::from_image(own.position - flight.position, shift, epoch_);
      if (contact > 0 && squared_norm(separation) <= (contact + reach) * (contact + reach))
        visit(other, separation, contact);
    });
  }

  void list_props(Index id, std::vector<Prop>& props) const {
    const Flight& flight = state_.flight(id);
    const MaterialTable& materials = *epoch_.materials;
    const double reach = gap_of(id);
    const auto add = [&](const Vec3& normal, double gap, Partner partner, const MaterialTable::Law& law) {
      props.push_back({normal, std::max(gap, 0.0), partner, law.grip > 0});
    };
    props.clear();
    for (int wall = 0; wall < wall_count; ++wall) {
      if (!epoch_.walled[axis_of(wall)] || gap_to_wall(flight, wall, epoch_) > reach) continue;
      Vec3 normal{};
      normal[axis_of(wall)] = inward_sign(wall);
      add(normal, gap_to_wall(flight, wall, epoch_), fixed_prop, materials.of_wall(wall));
    }
    if (epoch_.obstacles) {
      epoch_.obstacles->for_within(flight.position, flight.radius + reach, epoch_,
                                   [&](const Surface& surface, const Vec3& offset) {
                                     if (surface.is_beyond_end(offset)) return;
                                     add(surface.outward(offset), surface.distance(offset) - flight.radius, fixed_prop,
                                         materials.of_obstacle(surface.obstacle));
                                   });
    }
    for_touching(id, reach, [&](Index other, const Vec3& separation, double contact) {
      if (!is_held(other)) return;
      const double distance = std::sqrt(squared_norm(separation));
      add(separation * (1 / distance), distance - contact, other,
          materials.of_pair(state_.species[id], state_.species[other]));
    });
  }

  bool find_own_cradle(Index id, std::vector<Prop>& props) {
    list_props(id, props);
    const auto cradle = find_cradle(props, up_, gap_of(id), epoch_.dimensions);
    if (cradle) cradles_[id] = *cradle;
    return cradle.has_value();
  }

  [[nodiscard]] bool slips(Index id, std::span<const Prop> props, double speed) const {
    const Vec3 turning = spin_now(state_, id) * state_.flight(id).radius;
    return std::ranges::any_of(props, [&](const Prop& prop) {
      return prop.has_friction && squared_norm(cross(turning, prop.normal)) >= speed * speed;
    });
  }

  void drop_dependants(bool spares_sleepers) {
    const auto is_in_doubt = [&](Index id) {
      const auto is_gone = [&](Partner partner) { return partner != fixed_prop && !is_held(partner); };
      return is_held(id) && !(spares_sleepers && balls_[id] == Wakefulness::asleep) &&
             std::ranges::any_of(cradles_[id], is_gone);
    };
    std::vector<Index> doubted;
    std::vector<Prop> props;
    for (Index first = 0; first < balls_.size(); ++first) {
      for (doubted.push_back(first); !doubted.empty();) {
        const Index id = doubted.back();
        doubted.pop_back();
        if (!is_in_doubt(id) || find_own_cradle(id, props)) continue;
        is_held_[id] = 0;
        for_touching(id, sleepers_slack * gap_,
                     [&](Index other, const Vec3& /*separation*/, double /*contact*/) { doubted.push_back(other); });
      }
    }
  }

  std::span<Wakefulness> balls_;
  const State& state_;
  const EpochParameters& epoch_;
  const Vec3 up_;
  const double gap_;
  const CellHash cells_;
  /// These go by id. The flags are bytes, so that threads can write their own.
  std::vector<Cradle> cradles_;
  std::vector<std::uint8_t> is_held_;
};

}  // namespace

void settle_sleepers(std::span<Wakefulness> balls, const State& state, double gap, double speed, Workers& workers) {
  HeldBalls held(balls, state, gap);
  held.hold_all(speed, workers);
  held.drop_moving();
  for (std::size_t id = 0; id < balls.size(); ++id)
    balls[id] = held.is_held(id) ? Wakefulness::asleep : Wakefulness::moving;
}

}  // namespace carom
