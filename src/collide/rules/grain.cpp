#include "collide/pair_rule.hpp"
#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collide/rules/grain.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/pair_rule-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

#include "collide/generic/contact_law-inl.hpp"

namespace {

/// How a pair parts before friction has had its say. The speeds are multiplied by the distance, as in a Meeting.
template <class Real>
struct NormalMotion {
  template <class Meeting, class Epoch>
  HWY_INLINE NormalMotion(const Meeting& meeting, const Epoch& epoch)
      : distance(square_root(meeting.squared_distance)), pace(1.0 - epoch.drag * meeting.time) {
    const ContactLaw<Real>& law = meeting.law;
    // The law and the guard speak of true speeds, and drag has slowed those by the pace.
    const Real unit = epoch.drag == 0 ? distance : distance / pace;
    const Real restitution = restitution_at(law, meeting.closing, unit);
    is_close = (restitution < 1.0 || has_lossy_friction(law)) &&
               follows_closely(meeting.last_event, meeting.time, epoch.collapse_time * pace);
    slowest = epoch.elastic_speed * unit;
    unguarded = restitution * meeting.closing + 2.0 * law.extra_speed * unit;
    parting = maximum(unguarded, where(is_close, meeting.closing, minimum(meeting.closing, slowest)));
  }

  template <class Meeting>
  HWY_INLINE auto push(Meeting& meeting) const {
    return push_apart(meeting, meeting.closing + parting, is_close || parting > unguarded);
  }

  Real distance;
  Real pace;
  /// Whether the guard by time makes this collision elastic.
  Condition<Real> is_close;
  /// The speed of the other guard.
  Real slowest;
  Real unguarded;
  Real parting;
};

/// Balls without spin, which obey the ContactLaw of their two species: a restitution that may fall with the speed, and
/// the extra speed of the Delta model. This rule also allows for drag.
struct Grain {
  static constexpr std::string_view name = "grain";
  static constexpr std::size_t side_values = 0;
  static constexpr bool exchanges_energy = false;
  static constexpr bool reads_materials = true;

  template <class Real, std::size_t Dimensions, class Epoch>
  static HWY_INLINE Response<Real, Dimensions> respond(Meeting<Real, Dimensions, side_values>& meeting,
                                                       const Epoch& epoch) {
    const NormalMotion<Real> normal(meeting, epoch);
    Response<Real, Dimensions> response = normal.push(meeting);
    response.momentum = response.momentum * normal.pace;
    return response;
  }
};

/// The same with friction. The side state is the spin.
struct RoughGrain {
  static constexpr std::string_view name = "rough grain";
  static constexpr std::size_t side_values = 3;
  static constexpr bool exchanges_energy = false;
  static constexpr bool reads_materials = true;
  static constexpr bool has_spin = true;

  /// The contact divides the separation in the ratio of the radii, which also holds for non-additive sizes.
  template <class Ball, class Real>
  static HWY_INLINE Yielding<Real> yielding_of(const Ball& ball, Real per_radii) {
    const Real inverse_mass = 1.0 / ball.mass;
    return {inverse_mass, ball.radius * per_radii, inverse_mass * per_radii / (ball.inertia * ball.radius)};
  }

  /// The guard by time makes a collision smooth. The other guard does so only if it follows
  /// the last in no time: a wedged ball could otherwise be thrown from one neighbour into the other for ever.
  template <class Meeting, class Real, class Epoch>
  static HWY_INLINE Real grip_of(const Meeting& meeting, const NormalMotion<Real>& normal, const Epoch& epoch) {
    const Real grip = where(normal.is_close, 0.0, meeting.law.grip);
    if (epoch.elastic_speed == 0) return grip;
    return where(follows_at_once(meeting.last_event, meeting.time, meeting.closing, meeting.squared_distance), 0.0,
                 grip);
  }

  template <class Real, std::size_t Dimensions, class Epoch>
  static HWY_INLINE Response<Real, Dimensions> respond(Meeting<Real, Dimensions, side_values>& meeting,
                                                       const Epoch& epoch) {
    auto& a = meeting.a;
    auto& b = meeting.b;
    NormalMotion<Real> normal(meeting, epoch);
    const Real per_radii = 1.0 / (a.radius + b.radius);
    const Yielding<Real> of_a = yielding_of(a, per_radii);
    const Yielding<Real> of_b = yielding_of(b, per_radii);
    const Real inverse_mass = of_a.inverse_mass + of_b.inverse_mass;

    const Vector<Real, Dimensions> velocity = a.velocity - b.velocity;
    const auto at_contact = velocity - turning_velocity(a.side * of_a.lever + b.side * of_b.lever, meeting.separation);
    const Real normal_impulse = (meeting.closing + normal.parting) / (normal.distance * inverse_mass);
    const auto [impulse, loss] = friction_between(of_a, of_b, at_contact, meeting.separation, normal_impulse,
                                                  grip_of(meeting, normal, epoch), meeting.law.friction);
    if (epoch.elastic_speed > 0) {
      const Real squared_gain = 2.0 * loss * inverse_mass * meeting.squared_distance;
      normal.parting = maximum(normal.parting, guarded_parting(meeting.closing, squared_gain, normal.slowest));
    }

    Response<Real, Dimensions> response = normal.push(meeting);
    a.velocity = a.velocity + impulse * of_a.inverse_mass;
    b.velocity = b.velocity - impulse * of_b.inverse_mass;
    const Spin<Real> moment = moment_of(impulse, meeting.separation);
    a.side = a.side - moment * of_a.turning;
    b.side = b.side - moment * of_b.turning;
    response.momentum = (response.momentum + impulse) * normal.pace;
    response.heat = response.heat + (dot(impulse, velocity) + 0.5 * inverse_mass * squared_norm(impulse));
    return response;
  }
};

void choose_grain_kernel(int dimensions, RuleKernels& kernels) { kernels = rule_kernels<Grain>(dimensions); }
void choose_rough_kernel(int dimensions, RuleKernels& kernels) { kernels = rule_kernels<RoughGrain>(dimensions); }

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_grain_kernel);
HWY_EXPORT(choose_rough_kernel);
constinit const PairRule grain_rule =
    HWY_NAMESPACE::pair_rule_of<HWY_NAMESPACE::Grain, HWY_DISPATCH_TABLE(choose_grain_kernel)>();
constinit const PairRule rough_grain_rule =
    HWY_NAMESPACE::pair_rule_of<HWY_NAMESPACE::RoughGrain, HWY_DISPATCH_TABLE(choose_rough_kernel)>();

}  // namespace carom
#endif
