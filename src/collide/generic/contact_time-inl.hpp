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

/// Replaces the contact `time` in each lane in which one ball falls and the other sleeps. The root of their quartic
/// takes a search, so it is found one lane at a time. The `columns` are those of a PairMotion: `falls_`, the start, the
/// contact distance, and then the components of the separation and of the velocity.
template <class Real, std::size_t Dimensions>
[[gnu::noinline]] void time_falls_onto_sleepers(Real& time, const std::array<Real, 2 * Dimensions + 3>& columns,
                                                const EpochParameters& epoch) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): Real may be a double.
  using Column = std::array<double, sizeof(Real) / sizeof(double)>;
  std::array<Column, 2 * Dimensions + 3> numbers;
  Column times;
  std::memcpy(&numbers, &columns, sizeof(numbers));
  std::memcpy(&times, &time, sizeof(times));
  for (std::size_t lane = 0; lane < times.size(); ++lane) {
    const double falls = numbers[0][lane];
    if (falls == 0) continue;
    const double start = numbers[1][lane];
    Vec3 offset{};
    Vec3 velocity{};
    for (std::size_t axis = 0; axis < Dimensions; ++axis) {
      offset[axis] = falls * numbers[3 + axis][lane];
      velocity[axis] = falls * numbers[3 + Dimensions + axis][lane];
    }
    times[lane] =
        maximum(start + delay_to_fixed_ball(offset, velocity, numbers[2][lane], 0, epoch), next_instant(start));
  }
  std::memcpy(static_cast<void*>(&time), &times, sizeof(times));
}

/// The motion of ball a as seen from ball b. Unless one sleeps, both fall alike, so it is a straight line under gravity
/// too.
///
/// It starts at the later of the two flights' starts, and never at "now". So a contact time has the same bits whenever
/// and however often it is worked out, which lets a scheduler take events out of order.
template <class Real, std::size_t Dimensions, class Epoch = EpochParameters, bool MaySleep = true>
class PairMotion {
 public:
  using Shift = Vector<Real, Dimensions>;

  /// `contact_distance` is that at the epoch's start. The flights' own radii are not read.
  template <class Flights>
  [[gnu::always_inline]] PairMotion(const Flights& a, const Flights& b, Real contact_distance, const Epoch& epoch)
      : epoch_(&epoch),
        start_(maximum(a.time, b.time)),
        separation_(position_at<MaySleep>(a, start_, epoch) - position_at<MaySleep>(b, start_, epoch)),
        velocity_(velocity_at<MaySleep>(a, start_, epoch) - velocity_at<MaySleep>(b, start_, epoch)),
        contact_distance_(contact_distance),
        falls_(0.0) {
    if (MaySleep && epoch.has_sleepers) [[unlikely]]
      falls_ = where(is_still(b), Real(1.0), 0.0) - where(is_still(a), Real(1.0), 0.0);
  }

  /// The periodic shift of the image of b that is nearest to a at `time`, or at the start if that is later. An
  /// `offset` in whole periods picks one of the images around that one.
  [[nodiscard, gnu::always_inline]] Shift nearest_shift(Real time, const Vec3& offset = {}) const {
    return periods_in(separation_ + velocity_ * maximum(time - start_, 0.0), offset, maximum(time, start_), *epoch_);
  }

  /// When a first touches the image of b that lies `shift` periods from b itself; `never` if it does not.
  /// A pair that overlaps by rounding collides at once if it approaches, and not at all if it recedes.
  [[nodiscard, gnu::always_inline]] Real contact_time(const Shift& shift) const {
    return time_to_touch(from_image(separation_, shift, start_, *epoch_),
                         velocity_from_image(velocity_, shift, *epoch_));
  }

  /// The same for b itself, in a box without periodic axes.
  [[nodiscard, gnu::always_inline]] Real contact_time() const { return time_to_touch(separation_, velocity_); }

 private:
  [[nodiscard, gnu::always_inline]] Real time_to_touch(const Vector<Real, Dimensions>& separation,
                                                       const Vector<Real, Dimensions>& velocity) const {
    if constexpr (MaySleep && std::is_same_v<Epoch, EpochParameters>) {
      if (epoch_->has_sleepers) [[unlikely]] {
        std::array<Real, 2 * Dimensions + 3> columns{falls_, start_, contact_distance_};
        for (std::size_t axis = 0; axis < Dimensions; ++axis) {
          columns[3 + axis] = separation[axis];
          columns[3 + Dimensions + axis] = velocity[axis];
        }
        Real time = time_on_line(separation, velocity);
        time_falls_onto_sleepers<Real, Dimensions>(time, columns, *epoch_);
        return time;
      }
    }
    return time_on_line(separation, velocity);
  }

  [[nodiscard, gnu::always_inline]] Real time_on_line(const Vector<Real, Dimensions>& separation,
                                                      const Vector<Real, Dimensions>& velocity) const {
    if (epoch_->growth != 0) [[unlikely]] {
      const Real delay = delay_to_swelling_contact(separation, velocity, contact_distance_ * scale_at(start_, *epoch_),
                                                   contact_distance_ * epoch_->growth);
      return maximum(start_ + delay, next_instant(start_));
    }
    const Real radial = dot(separation, velocity);
    const Real contact_squared = contact_distance_ * contact_distance_;
    // Unlike the textbook discriminant, this one stays accurate when the pair starts far apart.
    const Real discriminant = contact_squared * squared_norm(velocity) - squared_cross(separation, velocity);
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
  /// It is 1 if only a falls, -1 if only b does, and otherwise 0.
  Real falls_;
};
