#include "collide/wall.hpp"

#include <numbers>

#include "collide/drag_clock.hpp"
#include "collide/heat_bath.hpp"
#include "numerics/sine.hpp"

namespace carom {
namespace {

double angular_frequency(const WallState& wall) { return 2 * std::numbers::pi * wall.frequency; }

/// This is time_to_close() for a wall that vibrates, or travels on a clock that drag slows. Each step goes to the root
/// of a parabola that lies below the true gap, so no step passes a hit, and the steps converge as fast as Newton's
/// would.
double time_to_meet(double start, const scalar::Approach<double>& to_rest, int wall, const EpochParameters& epoch) {
  const auto [gap, rate, acceleration] = to_rest;
  const WallState& state = epoch.walls[wall];
  const double stroke = state.speed == 0 ? std::abs(state.amplitude) : never;
  const double omega = state.speed == 0 ? angular_frequency(state) : epoch.drag;
  // On the clock that drag slows, the wall moves ever faster.
  const double pace = epoch.drag > 0 ? epoch.pace(epoch.horizon) : 1;
  const double least_curvature =
      acceleration -
      (state.speed == 0 ? stroke * omega * (omega + epoch.drag) : std::abs(state.speed) * epoch.drag) / (pace * pace);
  for (double delay = 0; start + delay <= epoch.horizon;) {
    const double rest_gap = gap + (rate + acceleration / 2 * delay) * delay;
    const double rest_rate = rate + acceleration * delay;
    const WallMotion motion = wall_motion(wall, start + delay, epoch);
    const double true_rate = rest_rate - motion.velocity;
    double step = time_to_close(rest_gap - motion.offset, true_rate, least_curvature);
    if (rest_gap > stroke) step = std::max(step, time_to_close(rest_gap - stroke, rest_rate, acceleration));
    // Over so short a step, the parabola is within rounding of the gap.
    const double shortest = 1e-8 / omega;
    if (true_rate < 0 && step <= shortest) return delay + step;
    delay += std::max(step, shortest);
  }
  return never;
}

/// How long it takes until a flight meets a wall.
[[gnu::always_inline]] inline double delay_to_wall(const Flight& flight, int wall, const EpochParameters& epoch) {
  const WallState& state = epoch.walls[wall];
  auto approach = scalar::approach_to_wall(flight, wall, epoch);
  if (state.amplitude == 0 && state.speed == 0) [[likely]]
    return approach.delay();
  if (state.amplitude != 0 || epoch.drag > 0) return time_to_meet(flight.time, approach, wall, epoch);
  const WallMotion motion = wall_motion(wall, flight.time, epoch);
  approach.gap -= motion.offset;
  approach.rate -= motion.velocity;
  return approach.delay();
}

/// The velocity of the wall's surface along itself, as a flight that touches it would hold it. Under shear, a wall
/// slides with the flow.
Vec3 sliding_velocity(int wall, const Flight& flight, const EpochParameters& epoch) {
  Vec3 velocity = epoch.walls[wall].velocity + epoch.flow_at(flight.position);
  velocity[axis_of(wall)] = 0;
  return velocity * (1 / epoch.pace(flight.time));
}

}  // namespace

WallMotion wall_motion(int wall, double time, const EpochParameters& epoch) {
  const WallState& state = epoch.walls[wall];
  if (state.amplitude == 0 && state.speed == 0) return {};
  const double elapsed = real_time(time, epoch.drag);
  WallMotion motion{inward_sign(wall) * state.speed * elapsed, inward_sign(wall) * state.speed};
  if (state.amplitude != 0) {
    const double omega = angular_frequency(state);
    const double amplitude = inward_sign(wall) * state.amplitude;
    const auto [sine, cosine] = sine_and_cosine(2 * std::numbers::pi * state.phase + omega * elapsed);
    motion = {amplitude * sine, amplitude * omega * cosine, -amplitude * omega * omega * sine};
  }
  if (epoch.drag == 0) return motion;
  const double pace = epoch.pace(time);
  return {motion.offset, motion.velocity / pace, (motion.acceleration + epoch.drag * motion.velocity) / (pace * pace)};
}

std::array<WallState, wall_count> walls_at(double time, const EpochParameters& epoch) {
  std::array<WallState, wall_count> walls = epoch.walls;
  for (WallState& wall : walls) {
    wall.phase += wall.frequency * real_time(time, epoch.drag);
    wall.phase -= std::floor(wall.phase);
    wall.rest += wall.speed * real_time(time, epoch.drag);
  }
  return walls;
}

Bounds bounds_at(double time, const EpochParameters& epoch) { return mean_bounds(time, time, epoch); }

Bounds mean_bounds(double from, double to, const EpochParameters& epoch) {
  Bounds bounds{{}, epoch.size};
  for (int wall = 0; wall < wall_count; ++wall) {
    if (epoch.walls[wall].amplitude == 0) {
      place_of_wall(wall, bounds) += epoch.walls[wall].rest;
      if (const double speed = epoch.walls[wall].speed; speed != 0)
        place_of_wall(wall, bounds) += speed * (real_time(from, epoch.drag) + real_time(to, epoch.drag)) / 2;
      continue;
    }
    // The mean of a sine is its value in the middle, times sin(x) / x of half the angle that it turns through.
    const double begin = real_time(from, epoch.drag);
    const double end = real_time(to, epoch.drag);
    const double middle = clock_time((begin + end) / 2, epoch.drag);
    const double angle = angular_frequency(epoch.walls[wall]) * (end - begin) / 2;
    const double share = angle > 0 ? sine_and_cosine(angle).sine / angle : 1;
    place_of_wall(wall, bounds) +=
        epoch.walls[wall].rest + inward_sign(wall) * wall_motion(wall, middle, epoch).offset * share;
  }
  return bounds;
}

WallHit first_wall_hit(const Flight& flight, const EpochParameters& epoch) {
  const double soonest = next_instant(flight.time);
  WallHit first;
  // Unrolled, each wall's axis and side are constants.
#pragma GCC unroll 6
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!epoch.walled[axis_of(wall)]) continue;
    const double time = std::max(flight.time + delay_to_wall(flight, wall, epoch), soonest);
    if (time < first.time) first = {time, wall};
  }
  return first;
}

Rebound bounce(const CollidingBall& ball, std::uint32_t id, int wall, double time, const EpochParameters& epoch) {
  Flight& flight = ball.flight;
  const double temperature = epoch.walls[wall].temperature;
  const double start = flight.time;
  move_to(flight, time, epoch);

  const int axis = axis_of(wall);
  const double sign = inward_sign(wall);
  const WallMotion motion = wall_motion(wall, time, epoch);
  const double swelling = flight.radius * epoch.growth;
  const double before = sign * flight.velocity[axis];
  const double pressing = weight_on(wall, epoch) + motion.acceleration;
  const double arriving = std::abs(before - swelling - motion.velocity);
  scalar::Parting<double> parting{};
  if (temperature > 0) {
    flight.velocity =
        draw_emission(id, time, temperature / ball.mass, axis, epoch) + sliding_velocity(wall, flight, epoch);
    parting.speed = scalar::with_hop(flight.velocity[axis], pressing, epoch);
  } else if (epoch.materials) {
    Touch touch{start, {}, 1, arriving, 1, pressing};
    touch.normal[axis] = sign;
    touch.sliding = sliding_velocity(wall, flight, epoch);
    parting = leave_surface(ball, epoch.materials->of_wall(wall), touch, epoch);
  } else {
    parting = scalar::part_from_surface(start, time, arriving, 1, pressing, epoch);
  }
  const double after = scalar::velocity_from_wall(parting.speed, motion.velocity, swelling);
  flight.velocity[axis] = sign * after;
  return {ball.mass * (after - before) * epoch.pace(time), parting.guarded};
}

}  // namespace carom
