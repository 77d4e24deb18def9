// How a particle moves between its events. `Flights` is a Flight, or FlightLanes with one flight in each lane.
// arithmetic-inl.hpp says how the files in this folder are included.

/// In an epoch that has sleepers, this tells them from the other balls.
template <class Flights>
[[gnu::always_inline]] inline auto is_still(const Flights& flight) {
  return squared_norm(flight.velocity) == 0.0;
}

/// A ball that is awake must not pass for a sleeper. So if it happens to be still, it gets a velocity that no result
/// can show.
template <class Real, std::size_t Dimensions, class Epoch>
[[gnu::always_inline]] inline Vector<Real, Dimensions> kept_awake(Vector<Real, Dimensions> velocity,
                                                                  const Epoch& epoch) {
  const auto is_zero = squared_norm(velocity) == 0.0;
  for (std::size_t axis = 0; axis < Dimensions; ++axis)
    velocity[axis] = where(is_zero, epoch.gravity[axis] * 1e-100, velocity[axis]);
  return velocity;
}

/// For how long a flight has been falling at `time`. A sleeper does not fall. Here and below, an inner loop that
/// knows that the epoch has no sleepers spares the test by turning `MaySleep` off.
template <bool MaySleep = true, class Flights, class Real, class Epoch>
[[gnu::always_inline]] inline Real time_fallen(const Flights& flight, Real time, const Epoch& epoch) {
  if (MaySleep && epoch.has_sleepers) [[unlikely]]
    return where(is_still(flight), 0.0, time - flight.time);
  return time - flight.time;
}

template <bool MaySleep = true, class Flights, class Real, class Epoch>
[[gnu::always_inline]] inline auto position_at(const Flights& flight, Real time, const Epoch& epoch) {
  if (!epoch.has_gravity) return flight.position + flight.velocity * (time - flight.time);
  const Real elapsed = time_fallen<MaySleep>(flight, time, epoch);
  auto mean_velocity = flight.velocity;
  for (std::size_t axis = 0; axis < mean_velocity.size(); ++axis)
    mean_velocity[axis] = mean_velocity[axis] + (epoch.gravity[axis] * 0.5) * elapsed;
  return flight.position + mean_velocity * elapsed;
}

template <bool MaySleep = true, class Flights, class Real, class Epoch>
[[gnu::always_inline]] inline auto velocity_at(const Flights& flight, Real time, const Epoch& epoch) {
  auto velocity = flight.velocity;
  if (!epoch.has_gravity) return velocity;
  const Real elapsed = time_fallen<MaySleep>(flight, time, epoch);
  for (std::size_t axis = 0; axis < velocity.size(); ++axis)
    velocity[axis] = velocity[axis] + epoch.gravity[axis] * elapsed;
  return velocity;
}

/// Starts a new flight at `time` that continues the old one. Where the epoch has sleepers and the new flight is to be
/// kept, the caller must see that it is kept_awake().
template <bool MaySleep = true, class Flights, class Real, class Epoch>
[[gnu::always_inline]] inline void move_to(Flights& flight, Real time, const Epoch& epoch) {
  flight.position = position_at<MaySleep>(flight, time, epoch);
  flight.velocity = velocity_at<MaySleep>(flight, time, epoch);
  flight.time = time;
}

/// A time that is one or two doubles later. No event is earlier than this after the flights that cause it, so events
/// at one instant cannot cause each other, and their order is settled by rank alone.
template <class Real>
[[gnu::always_inline]] inline Real next_instant(Real time) {
  return time * (1 + 0x1p-52) + first_instant;
}

/// Whether an event at `time` is so soon after one at `start` that the collapse guard of Luding and McNamara (1998)
/// makes it elastic. A flight that starts at zero began with the epoch, and not with an event.
template <class Real, class Duration>
[[gnu::always_inline]] inline Condition<Real> follows_closely(Real start, Real time, Duration collapse_time) {
  return start > 0.0 && time - start < collapse_time;
}

/// Whether an event at `time` follows one at `start` in no time: the `speed` of approach has covered under 10^-9 of the
/// `length` in between.
template <class Real>
[[gnu::always_inline]] inline Condition<Real> follows_at_once(Real start, Real time, Real speed, Real length) {
  return start > 0.0 && speed * (time - start) < 1e-9 * length;
}

/// The factor by which radii have grown since the epoch's start.
template <class Real, class Epoch>
[[gnu::always_inline]] inline Real scale_at(Real time, const Epoch& epoch) {
  return 1.0 + epoch.growth * time;
}

/// How far the periodic image one box up along y is shifted along x. Call it only if the epoch is tilted.
template <class Real, class Epoch>
[[gnu::always_inline]] inline Real tilt_at(Real time, const Epoch& epoch) {
  return epoch.tilt + epoch.image_speed * time;
}

/// The whole periods in a `separation` at `time`, plus `offset`. Without an offset, this shift picks the nearest image.
template <class Real, std::size_t Dimensions, class Epoch>
[[gnu::always_inline]] inline Vector<Real, Dimensions> periods_in(Vector<Real, Dimensions> separation,
                                                                  const Vec3& offset, Real time, const Epoch& epoch) {
  if (epoch.is_tilted) [[unlikely]] {
    separation[0] =
        separation[0] - nearest_whole_plus(separation[1] * epoch.inverse_period[1], offset[1]) * tilt_at(time, epoch);
  }
  for (std::size_t axis = 0; axis < Dimensions; ++axis)
    separation[axis] = nearest_whole_plus(separation[axis] * epoch.inverse_period[axis], offset[axis]);
  return separation;
}

/// The separation at `time` from the periodic image that lies `shift` whole periods away.
template <class Real, std::size_t Dimensions, class Epoch>
[[gnu::always_inline]] inline Vector<Real, Dimensions> from_image(Vector<Real, Dimensions> separation,
                                                                  const Vector<Real, Dimensions>& shift, Real time,
                                                                  const Epoch& epoch) {
  for (std::size_t axis = 0; axis < Dimensions; ++axis)
    separation[axis] = separation[axis] - shift[axis] * epoch.period[axis];
  if (epoch.is_tilted) [[unlikely]]
    separation[0] = separation[0] - shift[1] * tilt_at(time, epoch);
  return separation;
}

/// The velocity relative to that image, which shear moves.
template <class Real, std::size_t Dimensions, class Epoch>
[[gnu::always_inline]] inline Vector<Real, Dimensions> velocity_from_image(Vector<Real, Dimensions> velocity,
                                                                           const Vector<Real, Dimensions>& shift,
                                                                           const Epoch& epoch) {
  if (epoch.is_tilted) [[unlikely]]
    velocity[0] = velocity[0] - shift[1] * epoch.image_speed;
  return velocity;
}
