// What a ContactLaw does to the normal and the tangential motion at a contact, for pairs, walls and obstacles alike.
// arithmetic-inl.hpp says how the files in this folder are included.

/// The fifth root of a number that is not negative. It is exact to rounding from 1e-60 to 1e60.
template <class Real>
[[gnu::always_inline]] inline Real fifth_root(Real value) {
  value = maximum(value, 1e-200);
  // Square roots give the power 51/256, which is within 12 % in that range. Newton's method does the rest.
  const Real eighth_root = square_root(square_root(square_root(value)));
  const Real first_term = eighth_root * square_root(eighth_root);
  Real root = first_term * square_root(square_root(square_root(square_root(first_term))));
  for (int step = 0; step < 5; ++step) root = 0.8 * root + 0.2 * value / ((root * root) * (root * root));
  return root;
}

/// The restitution of viscoelastic spheres, 1 - x + 3/5 x^2 - 0.315 x^3 + 0.161 x^4 - ..., where x goes as the fifth
/// root of the speed. The series leaves (0, 1] at high speed. This Pade form has the same terms up to x^4, and falls
/// steadily to zero.
template <class Real>
[[gnu::always_inline]] inline Real viscoelastic_restitution(Real x) {
  return (1.0 + 2.5839 * x) / (1.0 + x * (3.5839 + x * (2.9839 + x * (1.1487 + x * 0.3265))));
}

/// The restitution of an impact whose normal speed is `closing` / `unit`.
template <class Real>
[[gnu::always_inline]] inline Real restitution_at(const ContactLaw<Real>& law, Real closing, Real unit) {
  if (!anywhere(law.viscosity > 0.0)) return law.restitution;
  return where(law.viscosity > 0.0, viscoelastic_restitution(fifth_root(law.viscosity * closing / unit)),
               law.restitution);
}

/// Whether friction at this contact can take energy. It cannot if it always reverses the whole slip.
template <class Real>
[[gnu::always_inline]] inline Condition<Real> has_lossy_friction(const ContactLaw<Real>& law) {
  return law.grip > 0.0 && (law.grip < 2.0 || law.friction < unlimited_friction);
}

/// A spin always has three components. In two dimensions, the first two are zero.
template <class Real>
using Spin = Vector<Real, 3>;

/// The velocity that a spin gives to the point at `arm` from the centre.
template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Vector<Real, Dimensions> turning_velocity(const Spin<Real>& spin,
                                                                        const Vector<Real, Dimensions>& arm) {
  if constexpr (Dimensions == 2) {
    return {0.0 - spin[2] * arm[1], spin[2] * arm[0]};
  } else {
    return {spin[1] * arm[2] - spin[2] * arm[1], spin[2] * arm[0] - spin[0] * arm[2],
            spin[0] * arm[1] - spin[1] * arm[0]};
  }
}

/// The angular momentum that an impulse at `arm` from the centre gives.
template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Spin<Real> moment_of(const Vector<Real, Dimensions>& impulse,
                                                   const Vector<Real, Dimensions>& arm) {
  const Real z = arm[0] * impulse[1] - arm[1] * impulse[0];
  if constexpr (Dimensions == 2) {
    return {0.0, 0.0, z};
  } else {
    return {arm[1] * impulse[2] - arm[2] * impulse[1], arm[2] * impulse[0] - arm[0] * impulse[2], z};
  }
}

/// How one side of a contact gives way to a tangential impulse. All three numbers are zero for a fixed surface.
template <class Real>
struct Yielding {
  Real inverse_mass;
  /// The distance from the centre to the contact, as a share of the length of the separation.
  Real lever;
  /// That share divided by the moment of inertia.
  Real turning;
};

template <class Real, std::size_t Dimensions>
struct Friction {
  /// The tangential impulse on a. That on b is its opposite, and each spin changes by -`turning` times its moment about
  /// the separation.
  Vector<Real, Dimensions> impulse;
  /// The energy that it takes from translation and spin together.
  Real loss;
};

/// Walton's rule: the impulse is the one that leaves minus the tangential restitution times the slip, or else the
/// largest that Coulomb's law allows. `velocity` is that of a's surface relative to b's, and `separation` points from b
/// to a.
template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Friction<Real, Dimensions> friction_between(
    const Yielding<Real>& a, const Yielding<Real>& b, const Vector<Real, Dimensions>& velocity,
    const Vector<Real, Dimensions>& separation, Real normal_impulse, Real grip, Real friction) {
  const Vector<Real, Dimensions> slip = velocity - separation * (dot(separation, velocity) / squared_norm(separation));
  // The tiny addend lets a slip of zero give an impulse of zero.
  const Real speed = square_root(squared_norm(slip)) + 1e-100;
  // This is the speed over the tangential mass. Its terms are summed only after they have met a factor that varies:
  // the rounding of the mass alone would be the same in every collision, and add up in the energy.
  const Real arms = dot(separation * speed, separation);
  const Real give = (speed * a.inverse_mass + arms * a.lever * a.turning) +  //
                    (speed * b.inverse_mass + arms * b.lever * b.turning);
  const Real per_give = 1.0 / give;
  const Real mass = speed * per_give;
  const Real change = minimum(grip * speed, friction * normal_impulse / mass);
  return {(slip * per_give) * -change, mass * change * (speed - 0.5 * change)};
}

/// The normal speed at which the collapse guard lets a rough contact part, at least. Friction would cool a resting pile
/// until it collapses, so what it has taken goes back into the normal motion, up to the guard's `slowest` speed. The
/// energy therefore never rises. `squared_gain` is what that energy would add to the square of the speed.
template <class Real>
[[gnu::always_inline]] inline Real guarded_parting(Real closing, Real squared_gain, Real slowest) {
  return minimum(slowest, square_root(closing * closing + squared_gain));
}
