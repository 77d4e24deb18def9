#include "particles/schedule/tiled/band_scan.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/tiled/band_scan.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

#include "collide/generic/contact_time-inl.hpp"
// This needs the file above.
#include "collide/generic/band_time-inl.hpp"

namespace {

HWY_INLINE Lanes least_of(Lanes values) { return hn::MinOfLanes(DoubleTag(), values.raw); }

template <std::size_t Dimensions>
BandScan scan_bands(const Flight& own, const BandList& list, const Flight* flights, double from,
                    const EpochParameters& epoch) {
  FlightLanes<Dimensions> seeker({}, {}, own.time, own.radius);
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    seeker.position[axis] = own.position[axis];
    seeker.velocity[axis] = own.velocity[axis];
  }
  const Band* const table = epoch.bands->data();
  Lanes first = never;
  Lanes second = never;
  Lanes place = 0.0;
  Lanes places = hn::Iota(DoubleTag(), 0);
  Lanes latest_start = own.time;
  for (std::size_t begin = 0; begin < list.size; begin += lane_count) {
    std::array<const Flight*, lane_count> rows;
    std::array<const Band*, lane_count> bands;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      rows[lane] = flights + list.slots[begin + lane];
      bands[lane] = table + list.bands[begin + lane];
    }
    const FlightLanes<Dimensions> others(rows.data());
    const auto [inner, outer] = load_from_rows(bands.data(), 0);
    const BandMotion<Lanes, Dimensions> motion(seeker, others, inner, outer, epoch);
    const Lanes time = motion.end_time(motion.nearest_shift(from));
    place = where(time < first, places, place);
    second = minimum(second, maximum(first, time));
    first = minimum(first, time);
    latest_start = maximum(latest_start, others.time);
    places = places + static_cast<double>(lane_count);
  }

  const Lanes soonest = least_of(first);
  const Lanes chosen = least_of(where(first == soonest, place, never));
  // Each lane has places of its own, but those without any event all show the place 0.
  const Lanes runner_up = least_of(where(place == chosen && first == soonest, second, first));
  return {hn::GetLane(soonest.raw), hn::GetLane(runner_up.raw), static_cast<std::uint32_t>(hn::GetLane(chosen.raw)),
          hn::GetLane(hn::MaxOfLanes(DoubleTag(), latest_start.raw))};
}

template <std::size_t Dimensions>
void time_pairs(PairBatch& pairs, const Band* const* bands, std::size_t count, const EpochParameters& epoch) {
  for (std::size_t first = 0; first < count; first += lane_count) {
    const auto [inner, outer] = load_from_rows(bands + first, 0);
    const BandMotion<Lanes, Dimensions> motion(FlightLanes<Dimensions>(&pairs.own[first]),
                                               FlightLanes<Dimensions>(&pairs.other[first]), inner, outer, epoch);
    store(motion.end_time(motion.nearest_shift(load(&pairs.from[first]))), &pairs.time[first]);
  }
}

void choose_band_scan_kernel(int dimensions, BandScanKernel& kernel) {
  kernel =
      dimensions == 2 ? BandScanKernel{scan_bands<2>, time_pairs<2>} : BandScanKernel{scan_bands<3>, time_pairs<3>};
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_band_scan_kernel);

std::vector<BandScanKernel> band_scan_kernels(int dimensions) {
  return kernels_of<BandScanKernel>(HWY_DISPATCH_TABLE(choose_band_scan_kernel), dimensions);
}

}  // namespace carom
#endif
