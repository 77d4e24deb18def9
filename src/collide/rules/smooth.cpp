#include "collide/pair_rule.hpp"
#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collide/rules/smooth.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/pair_rule-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

/// Balls without friction. They part at the restitution times the normal speed at which they met, unless the collapse
/// guard makes the collision more elastic; docs/physics.md describes both forms of that guard.
struct Smooth {
  static constexpr std::string_view name = "smooth";
  static constexpr std::size_t side_values = 0;
  static constexpr bool exchanges_energy = false;

  template <class Real, std::size_t Dimensions, class Epoch>
  static HWY_INLINE Response<Real, Dimensions> respond(Meeting<Real, Dimensions, side_values>& meeting,
                                                       const Epoch& epoch) {
    const Real closing = meeting.closing;
    auto guarded =
        follows_closely(meeting.last_event, meeting.time, where(epoch.restitution < 1.0, epoch.collapse_time, 0.0));
    Real change = where(guarded, 2.0, 1.0 + epoch.restitution) * closing;
    if (anywhere(epoch.elastic_speed > 0.0)) {
      const Real slowest_parting = minimum(closing, epoch.elastic_speed * square_root(meeting.squared_distance));
      const auto is_slow = slowest_parting > epoch.restitution * closing;
      change = where(is_slow, closing + slowest_parting, change);
      guarded = guarded || is_slow;
    }
    return push_apart(meeting, change, guarded);
  }
};

void choose_kernel(int dimensions, RuleKernels& kernels) { kernels = rule_kernels<Smooth>(dimensions); }

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_kernel);
constinit const PairRule smooth_rule =
    HWY_NAMESPACE::pair_rule_of<HWY_NAMESPACE::Smooth, HWY_DISPATCH_TABLE(choose_kernel)>();

}  // namespace carom
#endif
