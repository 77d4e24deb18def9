#include "particles/schedule/small/all_pairs_kernel.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/small/all_pairs_kernel.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/lanes-inl.hpp"
#include "particles/schedule/small/image_watch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

#include "collide/generic/contact_time-inl.hpp"

namespace {

HWY_INLINE Lanes least_of(Lanes values) { return hn::MinOfLanes(DoubleTag(), values.raw); }

/// `fetch` turns a column into lanes. The radius is left out, since the table has the contact distances.
template <std::size_t Dimensions, class Fetch>
HWY_INLINE FlightLanes<Dimensions> flights_in(const BallTable& balls, const Fetch& fetch) {
  FlightLanes<Dimensions> flights;
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    flights.position[axis] = fetch(balls.position[axis]);
    flights.velocity[axis] = fetch(balls.velocity[axis]);
  }
  flights.time = fetch(balls.time);
  return flights;
}

struct OneBall {
  std::size_t id;
  HWY_INLINE Lanes operator()(const BallTable::Column& column) const { return column[id]; }
};

struct BallsFrom {
  std::size_t first;
  HWY_INLINE Lanes operator()(const BallTable::Column& column) const { return load(&column[first]); }
};

/// Gravity changes no velocity along a periodic axis, so the flights' own velocities serve.
template <std::size_t Dimensions>
HWY_INLINE Outlook outlook_of(const FlightLanes<Dimensions>& own, const BallTable& balls, double now) {
  Lanes rate = 0.0;
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    Lanes fastest = 0.0;
    for (std::size_t first = 0; first < balls.size; first += lane_count)
      fastest = maximum(fastest, magnitude(own.velocity[axis] - load(&balls.velocity[axis][first])));
    rate = maximum(rate, fastest * balls.images.inverse_room[axis]);
  }
  return {now, hn::MaxOfLanes(DoubleTag(), rate.raw)};
}

template <std::size_t Dimensions, bool Wraps>
Prediction first_contact(const BallTable& balls, Index id, double now, const EpochParameters& epoch) {
  const auto own = flights_in<Dimensions>(balls, OneBall{id});
  const Outlook outlook = Wraps ? outlook_of(own, balls, now) : Outlook(now, 0.0);
  const double* const contact = &balls.contact[id * balls.size];

  // Of equal times the earlier entry stays, which has the lower rank. Book-keeping has the lowest of all.
  Lanes soonest = outlook.end;
  Lanes partner = -1.0;
  Lanes others = hn::Iota(DoubleTag(), 0);
  for (std::size_t first = 0; first < balls.size; first += lane_count, others = others + double{lane_count}) {
    const PairMotion<Lanes, Dimensions> motion(own, flights_in<Dimensions>(balls, BallsFrom{first}),
                                               load(contact + first), epoch);
    Lanes time = never;
    if constexpr (Wraps) {
      for (const Vec3& offset : balls.images.offsets)
        time = minimum(time, motion.contact_time(motion.nearest_shift(outlook.middle, offset)));
    } else {
      time = motion.contact_time();
    }
    partner = where(time < soonest, others, partner);
    soonest = minimum(soonest, time);
  }
  const Lanes time = least_of(soonest);
  const auto first = static_cast<int>(hn::GetLane(least_of(where(soonest == time, partner, never)).raw));
  return {hn::GetLane(time.raw), first < 0 ? look_again : static_cast<Partner>(first)};
}

double first_order(const BallTable& balls) {
  Lanes time = never;
  for (std::size_t first = 0; first < balls.size; first += lane_count)
    time = minimum(time, load(&balls.next_time[first]));
  time = least_of(time);
  Lanes order = never;
  for (std::size_t first = 0; first < balls.size; first += lane_count)
    order = minimum(order, where(load(&balls.next_time[first]) == time, load(&balls.next_order[first]), never));
  return hn::GetLane(least_of(order).raw);
}

void choose_all_pairs_kernels(const BoxGeometry& geometry, AllPairsKernels& kernels) {
  constexpr std::array variants{first_contact<2, false>, first_contact<3, false>, first_contact<2, true>,
                                first_contact<3, true>};
  kernels = {variants[(geometry.dimensions == 2 ? 0 : 1) + (geometry.period == Vec3{} ? 0 : 2)], first_order};
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_all_pairs_kernels);

std::vector<AllPairsKernels> all_pairs_kernels(const BoxGeometry& geometry) {
  return kernels_of<AllPairsKernels>(HWY_DISPATCH_TABLE(choose_all_pairs_kernels), geometry);
}

}  // namespace carom
#endif
