#include "particles/schedule/tiled/likeliest.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/tiled/likeliest.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

#include "collide/generic/contact_time-inl.hpp"

namespace {

template <std::size_t Dimensions>
void try_likeliest(LikeliestHits& hits, std::size_t count, const Departures& departures, const Scans& scans,
                   const SketchScale& scale, const EpochParameters& epoch) {
  std::fill_n(&hits.flight[count], most_flight_lanes, &idle_flight);
  for (std::size_t first = 0; first < count; first += lane_count) {
    const FlightLanes<Dimensions> own(&departures.flight[first]);
    const FlightLanes<Dimensions> other(&hits.flight[first]);
    const Lanes factor = epoch.contacts.is_additive() ? Lanes(1.0) : load(&hits.contact_factor[first]);
    // A growing particle would be found to hit itself. Nothing else has both its place and its time.
    const Vector<Lanes, Dimensions> offset = own.position - other.position;
    const LaneCondition is_itself = squared_norm(offset) == 0.0 && own.time == other.time;
    const PairMotion<Lanes, Dimensions> motion(own, other, where(is_itself, 0.0, (own.radius + other.radius) * factor),
                                               epoch);
    const Lanes hit = motion.contact_time(motion.nearest_shift(load(&departures.from[first])));
    store(minimum(hit, load(&departures.exit[first])), &hits.time[first]);
  }
  const hn::Rebind<float, DoubleTag> narrow;
  for (std::size_t first = 0; first < count; first += lane_count) {
    const Lanes time = load(&hits.time[first]);
    const Lanes key = hn::PromoteTo(DoubleTag(), hn::LoadU(narrow, &scans.second[first].key));
    const Lanes lead = key * (1 - Bound::tolerance) - Bound::least_key -
                       ((time - scale.origin) * scale.per_time - load(&departures.sketch_time[first]));
    const Lanes quiet = minimum(lead, (load(&departures.exit[first]) - time) * scale.per_time);
    hn::Store(hn::DemoteTo(narrow, where(lead > 0.0, quiet, -1.0).raw), narrow, &hits.quiet[first]);
  }
}

void choose_likeliest_kernel(int dimensions, LikeliestKernel& kernel) {
  kernel = dimensions == 2 ? try_likeliest<2> : try_likeliest<3>;
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_likeliest_kernel);

std::vector<LikeliestKernel> likeliest_kernels(int dimensions) {
  return kernels_of<LikeliestKernel>(HWY_DISPATCH_TABLE(choose_likeliest_kernel), dimensions);
}

}  // namespace carom
#endif
