// When and how a ball meets one of the box's walls. arithmetic-inl.hpp says how the files in this folder are included.

/// The distance from the particle's surface to the wall's rest position, at the start of the particle's flight.
template <class Flights, class Epoch>
[[gnu::always_inline]] inline auto gap_to_wall(const Flights& flight, int wall, const Epoch& epoch) {
  const auto coordinate = flight.position[axis_of(wall)] - epoch.walls[wall].rest;
  return (wall % 2 == 0 ? coordinate : epoch.size[axis_of(wall)] - coordinate) -
         flight.radius * scale_at(flight.time, epoch);
}

/// How hard gravity presses a ball against the wall; negative if it pulls it away.
template <class Epoch>
[[gnu::always_inline]] inline auto weight_on(int wall, const Epoch& epoch) {
  return -inward_sign(wall) * epoch.gravity[axis_of(wall)];
}

/// How the gap to the wall's rest position changes during the flight.
template <class Flights, class Epoch>
[[gnu::always_inline]] inline auto approach_to_wall(const Flights& flight, int wall, const Epoch& epoch) {
  return Approach<decltype(flight.time)>{
      gap_to_wall(flight, wall, epoch),
      inward_sign(wall) * flight.velocity[axis_of(wall)] - flight.radius * epoch.growth, -weight_on(wall, epoch)};
}

/// The velocity, into the box, of a ball that parts at `speed` from a wall, while its own surface moves towards that
/// wall at `swelling`.
template <class Real>
[[gnu::always_inline]] inline Real velocity_from_wall(Real speed, Real wall_velocity, Real swelling) {
  Real after = speed + wall_velocity + swelling;
  // Rounding must not leave the ball slower than the wall, or the next prediction would find the same hit again.
  for (Real nudge = maximum(0x1p-53 * magnitude(after), first_instant); anywhere(after - swelling < wall_velocity);
       nudge = nudge * 2.0)
    after = where(after - swelling < wall_velocity, after + nudge, after);
  return after;
}
