// A pair rule with side state, which shows that a new rule needs this one file and one line of the list of rules.
#include "collide/pair_rule.hpp"
#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "support/heat_store_rule.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/pair_rule-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

/// Balls that store energy inside them. A collision pools both stores with the kinetic energy of the normal motion,
/// gives half of the pool back to that motion, and a quarter to each store. Each ball also counts its collisions.
/// The stores steer the motion, so a scheduler that mislays one, or undoes it wrongly, ends with other bits.
struct HeatStore {
  static constexpr std::string_view name = "heat store";
  static constexpr std::size_t side_values = 2;
  static constexpr bool exchanges_energy = true;

  template <class Real, std::size_t Dimensions, class Epoch>
  static HWY_INLINE Response<Real, Dimensions> respond(Meeting<Real, Dimensions, side_values>& meeting,
                                                       const Epoch& epoch) {
    auto& [stored_a, hits_a] = meeting.a.side;
    auto& [stored_b, hits_b] = meeting.b.side;
    const Real reduced_mass = meeting.a.mass * meeting.b.mass / (meeting.a.mass + meeting.b.mass);
    const Real energy_per_square = 0.5 * reduced_mass / meeting.squared_distance;
    const Real pool = energy_per_square * meeting.closing * meeting.closing + (stored_a + stored_b);

    // Like every rule that can slow a pair, this one needs the collapse guard.
    const Real unguarded = square_root(0.5 * pool / energy_per_square);
    const Real slowest = where(follows_closely(meeting.last_event, meeting.time, epoch.collapse_time), meeting.closing,
                               minimum(meeting.closing, epoch.elastic_speed * square_root(meeting.squared_distance)));
    const Real leaving = maximum(unguarded, slowest);

    stored_a = stored_b = 0.5 * maximum(pool - energy_per_square * leaving * leaving, 0.0);
    hits_a = hits_a + 1.0;
    hits_b = hits_b + 1.0;
    return push_apart(meeting, meeting.closing + leaving, slowest > unguarded);
  }
};

void choose_kernel(int dimensions, RuleKernels& kernels) { kernels = rule_kernels<HeatStore>(dimensions); }

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {
namespace {

HWY_EXPORT(choose_kernel);
constinit const PairRule heat_store_rule =
    HWY_NAMESPACE::pair_rule_of<HWY_NAMESPACE::HeatStore, HWY_DISPATCH_TABLE(choose_kernel)>();

[[maybe_unused]] const PairRule* const listed = pair_rules().emplace_back(&heat_store_rule);

}  // namespace
}  // namespace carom
#endif
