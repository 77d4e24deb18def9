#include "collide/contact_kernel.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collide/contact_kernel.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

#include "collide/generic/contact_time-inl.hpp"

namespace {

template <std::size_t Dimensions>
void time_pairs(PairBatch& pairs, std::size_t count, const EpochParameters& epoch) {
  std::fill_n(&pairs.own[count], most_flight_lanes, &idle_flight);
  std::fill_n(&pairs.other[count], most_flight_lanes, &idle_flight);
  for (std::size_t first = 0; first < count; first += lane_count) {
    const PairMotion<Lanes, Dimensions> motion(FlightLanes<Dimensions>(&pairs.own[first]),
                                               FlightLanes<Dimensions>(&pairs.other[first]),
                                               load(&pairs.contact_distance[first]), epoch);
    store(motion.contact_time(motion.nearest_shift(load(&pairs.from[first]))), &pairs.time[first]);
  }
}

void choose_contact_kernel(int dimensions, ContactKernel& kernel) {
  kernel = {hwy::TargetName(HWY_TARGET), dimensions == 2 ? time_pairs<2> : time_pairs<3>};
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_contact_kernel);

std::vector<ContactKernel> contact_kernels(int dimensions) {
  return kernels_of<ContactKernel>(HWY_DISPATCH_TABLE(choose_contact_kernel), dimensions);
}

}  // namespace carom
#endif
