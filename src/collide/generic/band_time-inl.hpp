// When a pair reaches an end of its Band. The result is a pure function of the two flights and the band, and has the
// same bits with the partners exchanged. arithmetic-inl.hpp says how the files in this folder are included, and this
// one must follow contact_time-inl.hpp.

/// The motion of ball a as seen from ball b, in a band. Like a PairMotion, it starts at the later flight's start.
template <class Real, std::size_t Dimensions>
class BandMotion {
 public:
  using Shift = Vector<Real, Dimensions>;

  /// `inner` and `outer` are those of the Band.
  template <class Flights>
  [[gnu::always_inline]] BandMotion(const Flights& a, const Flights& b, Real inner, Real outer,
                                    const EpochParameters& epoch)
      : epoch_(&epoch),
        start_(maximum(a.time, b.time)),
        separation_(position_at<false>(a, start_, epoch) - position_at<false>(b, start_, epoch)),
        velocity_(velocity_at<false>(a, start_, epoch) - velocity_at<false>(b, start_, epoch)),
        inner_(inner * where(outer < 0.0, 1.0, a.radius + b.radius)),
        outer_(outer * where(outer < 0.0, 1.0, a.radius + b.radius)) {}

  /// The shift of the image of b that is nearest to a at `time`, plus an `offset` in whole periods. No range is as long
  /// as half the box, so a pair that is captured stays with the image that is nearest at the start.
  [[nodiscard, gnu::always_inline]] Shift nearest_shift(Real time, const Vec3& offset = {}) const {
    const Real then = where(outer_ == 0.0, maximum(time, start_), start_);
    return periods_in(separation_ + velocity_ * (then - start_), offset, then, *epoch_);
  }

  /// When a and that image of b reach either end of the band; `never` if they do not. A pair that rounding has put
  /// beyond an end has its event at once if it moves further that way.
  [[nodiscard, gnu::always_inline]] Real end_time(const Shift& shift) const {
    const auto separation = from_image(separation_, shift, start_, *epoch_);
    const auto velocity = velocity_from_image(velocity_, shift, *epoch_);
    const Real delay =
        epoch_->growth == 0 ? delay_on_line(separation, velocity) : delay_in_growth(separation, velocity);
    return maximum(start_ + delay, next_instant(start_));
  }

 private:
  /// A pair that misses the inner end leaves by the outer one, so one square root and one division serve both. If
  /// rounding keeps its whole path outside the outer end, it leaves where it comes closest.
  [[nodiscard, gnu::always_inline]] Real delay_on_line(const Shift& separation, const Shift& velocity) const {
    const Real radial = dot(separation, velocity);
    const Real squared_speed = squared_norm(velocity);
    const Real sideways = squared_cross(separation, velocity);
    const auto goes_in = minimum(-radial, (inner_ * inner_) * squared_speed - sideways) > 0.0;
    const auto has_event = goes_in || (!(outer_ == 0.0) && squared_speed > 0.0);
    if (can_skip(has_event)) return never;

    const Real end = where(goes_in, inner_, outer_);
    const Real gap = squared_norm(separation) - end * end;
    const Real sum = square_root(maximum((end * end) * squared_speed - sideways, 0.0)) + magnitude(radial);
    // Of the two forms of the quadratic's root, each case takes the one that does not cancel.
    const auto is_direct = goes_in || radial > 0.0;
    const Real delay = where(is_direct, where(goes_in, gap, -gap), sum) / where(is_direct, sum, squared_speed);
    return where(has_event, delay, never);
  }

  /// Steps grow with the radii, and bonds keep their lengths.
  [[nodiscard, gnu::always_inline]] Real delay_in_growth(const Shift& separation, const Shift& velocity) const {
    const Real rate = where(outer_ < 0.0, 0.0, epoch_->growth);
    const Real scale = 1.0 + rate * start_;
    const Real inwards = delay_to_swelling_contact(separation, velocity, inner_ * scale, inner_ * rate);

    const Real outer = outer_ * scale;
    const Real swelling = outer_ * rate;
    const Real radial = dot(separation, velocity) - outer * swelling;
    const Real discriminant =
        squared_norm(velocity * outer - separation * swelling) - squared_cross(separation, velocity);
    const Real curvature = squared_norm(velocity) - swelling * swelling;
    const Real sum = square_root(maximum(discriminant, 0.0)) + magnitude(radial);
    const Real outwards =
        where(radial > 0.0, outer * outer - squared_norm(separation), sum) / where(radial > 0.0, sum, curvature);
    return minimum(inwards, where(!(outer_ == 0.0) && (radial > 0.0 || curvature > 0.0), outwards, never));
  }

  const EpochParameters* epoch_;
  Real start_;
  Vector<Real, Dimensions> separation_;
  Vector<Real, Dimensions> velocity_;
  /// The ends as distances at the epoch's start. Those of a bond are still negative.
  Real inner_;
  Real outer_;
};
