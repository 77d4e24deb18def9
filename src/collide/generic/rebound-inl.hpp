// When a ball's gap to a wall or an obstacle closes, and how fast the ball leaves. arithmetic-inl.hpp says how the
// files in this folder are included.

/// A gap that is `gap` + `rate` t + `acceleration` t^2 / 2 wide.
template <class Real>
struct Approach {
  Real gap;
  Real rate;
  Real acceleration;

  [[nodiscard, gnu::always_inline]] Real discriminant() const { return rate * rate - 2.0 * acceleration * gap; }

  [[nodiscard, gnu::always_inline]] Condition<Real> will_close() const {
    return (rate < 0.0 && (!(gap > 0.0) || discriminant() > 0.0)) || (!(rate < 0.0) && acceleration < 0.0);
  }

  /// How long it takes until the gap is zero or less and not about to widen. A gap that rounding has made negative may
  /// never open: the event is then at the top of the arc.
  [[nodiscard, gnu::always_inline]] Real delay() const {
    const auto closes = will_close();
    if (can_skip(closes)) return never;
    const Real root = square_root(maximum(discriminant(), 0.0));
    const auto narrows = rate < 0.0;
    return where(closes,
                 where(narrows, 2.0 * maximum(gap, 0.0), rate + root) / where(narrows, root - rate, -acceleration),
                 never);
  }
};

/// A ball at rest on a surface would collide with it endlessly, so it makes tiny hops instead. This is their speed,
/// where the acceleration `pressing` holds the ball against the surface.
template <class Real, class Epoch>
[[gnu::always_inline]] inline Real hop_speed(Real pressing, const Epoch& epoch) {
  const Real timed = maximum(pressing, epoch.gravity_size) * epoch.hop_time * 0.5;
  return where(pressing > 0.0, where(epoch.elastic_speed > 0.0, epoch.elastic_speed, timed), 0.0);
}

/// Raises a ball's `leaving` speed to the hop speed, if it is so low that the ball would never get clear.
template <class Real, class Epoch>
[[gnu::always_inline]] inline Real with_hop(Real leaving, Real pressing, const Epoch& epoch) {
  // Elastic balls hop only if they are almost stopped, as one on the floor can be by the ball above it. In a moving
  // gas, about one hit in 10^13 is this slow.
  constexpr double resting_share = 1e-3;
  const Real hop = hop_speed(pressing, epoch);
  return where(leaving < where(epoch.is_inelastic(), hop, resting_share * hop), hop, leaving);
}

/// How a ball leaves a surface.
template <class Real>
struct Parting {
  /// The speed along the normal, relative to the surface.
  Real speed;
  Condition<Real> guarded;
};

/// Applies the restitution and the collapse guard to a ball whose flight began at `start` and ends at `time`.
/// `arriving` and the result are speeds multiplied by `unit`.
template <class Real, class Epoch>
[[gnu::always_inline]] inline Parting<Real> part_from_surface(Real start, Real time, Real arriving, double unit,
                                                              Real pressing, const Epoch& epoch) {
  const auto is_close = epoch.wall_restitution < 1.0 && follows_closely(start, time, epoch.collapse_time);
  const Real unguarded = arriving * epoch.wall_restitution;
  Real leaving = where(is_close, arriving, maximum(unguarded, minimum(arriving, epoch.elastic_speed * unit)));
  const Real hop = with_hop(leaving / unit, pressing, epoch);
  leaving = where(hop > leaving / unit, hop * unit, leaving);
  return {leaving, is_close || (epoch.elastic_speed > 0.0 && leaving > unguarded)};
}

/// What an event of one particle adds to the kinetic energy, and to the power of gravity g.P.
template <class Real>
struct EnergyChange {
  Real heat;
  Real power;
};

template <class Real, std::size_t Dimensions, class Epoch>
[[gnu::always_inline]] inline EnergyChange<Real> energy_change(const Vector<Real, Dimensions>& before,
                                                               const Vector<Real, Dimensions>& after, Real mass,
                                                               const Epoch& epoch) {
  const auto momentum = (after - before) * mass;
  return {dot(momentum, after + before) * 0.5, dot(momentum, epoch.gravity)};
}
