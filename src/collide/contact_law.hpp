#pragma once

namespace carom {

/// The coefficients of one kind of contact, in the form that the rules compute with. `Real` is a double, or vector
/// lanes with one contact in each.
template <class Real>
struct ContactLaw {
  /// The coefficient of restitution, which holds only if `viscosity` is zero.
  Real restitution;
  /// For a viscoelastic contact, the reciprocal of the speed at which the argument of viscoelastic_restitution() is 1.
  Real viscosity;
  /// One plus the tangential restitution, so it is zero for a smooth contact.
  Real grip;
  /// Coulomb's coefficient, which is `unlimited_friction` where none is given.
  Real friction;
  Real extra_speed;
};

/// This stands for infinity, whose product with an impulse of zero would not be a number.
inline constexpr double unlimited_friction = 1e150;

}  // namespace carom
