// Loads the columns of member_columns.hpp into the types that the rules in generic/ work on. A source file that Highway
// compiles for several instruction sets includes this once for each, after lanes-inl.hpp.

#include <array>
#include <cstddef>

#include "collide/member_columns.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

/// Each of these functions handles the vector of lanes that begins at the lane `first`.
template <std::size_t Dimensions>
HWY_INLINE Vector<Lanes, Dimensions> load_vector(const VectorColumns& columns, std::size_t first) {
  Vector<Lanes, Dimensions> vector;
  for (std::size_t axis = 0; axis < Dimensions; ++axis) vector[axis] = load(&columns[axis][first]);
  return vector;
}

template <std::size_t Dimensions>
HWY_INLINE FlightLanes<Dimensions> load_flight(const BallColumns& ball, std::size_t first) {
  return {load_vector<Dimensions>(ball.position, first), load_vector<Dimensions>(ball.velocity, first),
          load(&ball.time[first]), load(&ball.radius[first])};
}

/// It leaves the radius, which no event changes.
template <std::size_t Dimensions>
HWY_INLINE void store_flight(const FlightLanes<Dimensions>& flight, BallColumns& ball, std::size_t first) {
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    store(flight.position[axis], &ball.position[axis][first]);
    store(flight.velocity[axis], &ball.velocity[axis][first]);
  }
  store(flight.time, &ball.time[first]);
}

/// What the rules read of the EpochParameters, with another value in each lane. The compiler drops the loads of the
/// fields that a kernel does not use.
template <std::size_t Dimensions>
struct EpochLanes {
  HWY_INLINE EpochLanes(const EpochColumns& columns, std::size_t first)
      : size(load_vector<Dimensions>(columns.size, first)),
        period(load_vector<Dimensions>(columns.period, first)),
        inverse_period(load_vector<Dimensions>(columns.inverse_period, first)),
        gravity(load_vector<Dimensions>(columns.gravity, first)),
        gravity_size(load(&columns.gravity_size[first])),
        restitution(load(&columns.restitution[first])),
        wall_restitution(load(&columns.wall_restitution[first])),
        collapse_time(load(&columns.collapse_time[first])),
        elastic_speed(load(&columns.elastic_speed[first])),
        hop_time(load(&columns.hop_time[first])),
        inelastic(load(&columns.is_inelastic[first])),
        has_gravity(columns.has_gravity) {}

  [[nodiscard]] HWY_INLINE LaneCondition is_inelastic() const { return inelastic > 0.0; }

  /// In lanes, no radius grows, no ball sleeps, there is neither drag nor shear, and the walls stand at the sides of
  /// the box.
  struct FixedWall {
    double rest = 0;
  };
  static constexpr double growth = 0;
  static constexpr double drag = 0;
  static constexpr bool has_sleepers = false;
  static constexpr bool is_tilted = false;
  static constexpr double tilt = 0;
  static constexpr double image_speed = 0;
  static constexpr std::array<FixedWall, wall_count> walls{{{0}, {0}, {0}, {0}, {0}, {0}}};

  Vector<Lanes, Dimensions> size;
  Vector<Lanes, Dimensions> period;
  Vector<Lanes, Dimensions> inverse_period;
  Vector<Lanes, Dimensions> gravity;
  Lanes gravity_size;
  Lanes restitution;
  Lanes wall_restitution;
  Lanes collapse_time;
  Lanes elastic_speed;
  Lanes hop_time;
  Lanes inelastic;
  bool has_gravity;
};

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
