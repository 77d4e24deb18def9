// When two balls touch. The result is a pure function of their two flights, and has the same bits with the partners
// exchanged. arithmetic-inl.hpp says how the files in this folder are included.

/// How long it takes until two balls touch whose contact distance is `contact` + `swelling` t. The result may be
/// negative for an overlap by rounding. Surfaces that swell faster than the centres move meet even if the centres part.
template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Real delay_to_swelling_contact(const Vector<Real, Dimensions>& separation,
                                                             const Vector<Real, Dimensions>& velocity, Real contact,
                                                             Real swelling) {
  const Real radial = dot(separation, velocity) - contact * swelling;
  const Real discriminant =
      squared_norm(velocity * contact - separation * swelling) - squared_cross(separation, velocity);
  const Real curvature = squared_norm(velocity) - swelling * swelling;
  const auto closes = radial < 0.0;
  const auto meets = curvature < 0.0 || (closes && discriminant > 0.0);
  if (can_skip(meets)) return never;

  // Of the two forms of the quadratic's root, each case takes the one that does not cancel.
  const Real root = square_root(maximum(discriminant, 0.0));
  const Real delay = where(closes, squared_norm(separation) - contact * contact, radial + root) /
                     where(closes, root - radial, -curvature);
  return where(meets, delay, never);
}

/// The motion of ball a as seen from ball b. Both fall alike, so it is a straight line under gravity too.
///
/// It starts at the later of the two flights' starts, and never at "now". So a contact time has the same bits whenever
/// and however often it is worked out, which lets a scheduler take events out of order.
template <class Real, std::size_t Dimensions, class Epoch = EpochParameters>
class PairMotion {
 public:
  using Shift = Vector<Real, Dimensions>;

  /// `contact_distance` is that at the epoch's start. The flights' own radii are not read.
  template <class Flights>
  [[gnu::always_inline]] PairMotion(const Flights& a, const Flights& b, Real contact_distance, const Epoch& epoch)
      : epoch_(&epoch),
        start_(maximum(a.time, b.time)),
        separation_(position_at(a, start_, epoch) - position_at(b, start_, epoch)),
        velocity_(velocity_at(a, start_, epoch) - velocity_at(b, start_, epoch)),
        contact_distance_(contact_distance) {}

  /// The periodic shift of the image of b that is nearest to a at `time`, or at the start if that is later. An
  /// `offset` in whole periods picks one of the images around that one.
  [[nodiscard, gnu::always_inline]] Shift nearest_shift(Real time, const Vec3& offset = {}) const {
    return periods_in(separation_ + velocity_ * maximum(time - start_, 0.0), offset, *epoch_);
  }

  /// When a first touches the image of b that lies `shift` periods from b itself; `never` if it does not.
  /// A pair that overlaps by rounding collides at once if it approaches, and not at all if it recedes.
  [[nodiscard, gnu::always_inline]] Real contact_time(const Shift& shift) const {
    return time_to_touch(from_image(separation_, shift, *epoch_));
  }

  /// The same for b itself, in a box without periodic axes.
  [[nodiscard, gnu::always_inline]] Real contact_time() const { return time_to_touch(separation_); }

 private:
  [[nodiscard, gnu::always_inline]] Real time_to_touch(const Vector<Real, Dimensions>& separation) const {
    if (epoch_->growth != 0) [[unlikely]] {
      const Real delay = delay_to_swelling_contact(separation, velocity_, contact_distance_ * scale_at(start_, *epoch_),
                                                   contact_distance_ * epoch_->growth);
      return maximum(start_ + delay, next_instant(start_));
    }
    const Real radial = dot(separation, velocity_);
    const Real contact_squared = contact_distance_ * contact_distance_;
    // Unlike the textbook discriminant, this one stays accurate when the pair starts far apart.
    const Real discriminant = contact_squared * squared_norm(velocity_) - squared_cross(separation, velocity_);
    // Testing the minimum makes one branch that is seldom taken, in the place of two that cannot be predicted.
    const auto meets = minimum(-radial, discriminant) > 0.0;
    if (can_skip(meets)) return never;

    // The textbook root cancels when the pair almost touches.
    const Real delay = (squared_norm(separation) - contact_squared) / (square_root(magnitude(discriminant)) - radial);
    return where(meets, maximum(start_ + delay, next_instant(start_)), never);
  }

  const Epoch* epoch_;
  Real start_;
  Vector<Real, Dimensions> separation_;
  Vector<Real, Dimensions> velocity_;
  Real contact_distance_;
};
