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

/// One search in lanes. Each lane has the two soonest contacts among the balls that have passed through it.
template <std::size_t Dimensions>
struct Seeker {
  FlightLanes<Dimensions> flight;
  const double* contact;
  /// When the nearest periodic image is chosen.
  Lanes middle;
  Lanes soonest;
  Lanes partner;
  Lanes second;
};

/// False only if no ball in the vector that begins at `first` is hit while the seeker looks ahead. The squared distance
/// never falls faster than it does `now`. This test may round as it likes, so it takes half the operations of an exact
/// time, and no division. `own` is the seeker's flight, moved to its `middle`.
template <std::size_t Dimensions, bool Wraps>
HWY_INLINE bool may_hit(const Seeker<Dimensions>& seeker, const FlightLanes<Dimensions>& own, const BallTable& balls,
                        std::size_t first, double now, const EpochParameters& epoch) {
  auto other = flights_in<Dimensions>(balls, BallsFrom{first});
  if (epoch.has_gravity) move_to<false>(other, seeker.middle, epoch);
  Lanes squared_distance = 0.0;
  Lanes radial = 0.0;
  Lanes squared_speed = 0.0;
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    const Lanes velocity = own.velocity[axis] - other.velocity[axis];
    // NOLINTNEXTLINE(misc-const-correctness): another instance of the template changes it.
    Lanes separation =
        less_product(own.position[axis] - other.position[axis], other.velocity[axis], seeker.middle - other.time);
    if constexpr (Wraps) {
      const Lanes periods =
          product_plus(separation, epoch.inverse_period[axis], rounding_bias<double>) - rounding_bias<double>;
      separation = less_product(less_product(separation, velocity, seeker.middle - now), periods, epoch.period[axis]);
    }
    squared_distance = product_plus(separation, separation, squared_distance);
    radial = product_plus(separation, velocity, radial);
    squared_speed = product_plus(velocity, velocity, squared_speed);
  }
  const Lanes contact = product_plus(load(seeker.contact + first), 1 + 1e-6, balls.blur);
  const Lanes gap = less_product(squared_distance * (1 - 1e-12), contact, contact);
  return anywhere(gap < radial * ((seeker.soonest - now) * -2.001) && gap * squared_speed < radial * radial);
}

template <std::size_t Dimensions, bool Wraps>
HWY_INLINE void begin_search(Seeker<Dimensions>& seeker, const BallTable& balls, Index id, double now, double until) {
  seeker.flight = flights_in<Dimensions>(balls, OneBall{id});
  seeker.contact = &balls.contact[id * balls.size];
  seeker.middle = now;
  seeker.soonest = until;
  if (Wraps && !((until - now) * balls.top_rate < 0.49)) {
    const Outlook outlook = outlook_of(seeker.flight, balls, now);
    seeker.middle = minimum(outlook.middle, until);
    seeker.soonest = minimum(outlook.end, until);
  }
  seeker.second = seeker.soonest;
  seeker.partner = -1.0;
}

/// Of equal times the earlier offer stays, which has the lower rank. Book-keeping has the lowest of all.
template <std::size_t Dimensions, bool Wraps, bool MaySleep>
HWY_INLINE void offer_vector(Seeker<Dimensions>& seeker, const BallTable& balls, std::size_t first,
                             const EpochParameters& epoch) {
  const PairMotion<Lanes, Dimensions, EpochParameters, MaySleep> motion(
      seeker.flight, flights_in<Dimensions>(balls, BallsFrom{first}), load(seeker.contact + first), epoch);
  Lanes time = never;
  if constexpr (Wraps) {
    for (const Vec3& offset : balls.images.offsets)
      time = minimum(time, motion.contact_time(motion.nearest_shift(seeker.middle, offset)));
  } else {
    time = motion.contact_time();
  }
  const Lanes ids = Lanes(hn::Iota(DoubleTag(), 0)) + static_cast<double>(static_cast<int>(first));
  seeker.partner = where(time < seeker.soonest, ids, seeker.partner);
  seeker.second = minimum(seeker.second, maximum(seeker.soonest, time));
  seeker.soonest = minimum(seeker.soonest, time);
}

/// A first pass finds the few vectors of balls in which one may be hit soon, and only those get exact times.
template <std::size_t Dimensions, bool Wraps, bool MaySleep = false>
void find_contacts(const BallTable& balls, std::span<ContactSearch> searches, double now, double until,
                   const EpochParameters& epoch) {
  std::array<Seeker<Dimensions>, 2> seekers;
  std::array<std::size_t, 2 * BallTable::capacity / lane_count + 1> promising;
  std::size_t count = 0;
  const bool sifts = until < never && balls.images.offsets.size() == 1 && epoch.growth == 0 && !MaySleep;
  for (std::size_t which = 0; which < searches.size(); ++which) {
    begin_search<Dimensions, Wraps>(seekers[which], balls, searches[which].id, now, until);
    const Seeker<Dimensions>& seeker = seekers[which];
    FlightLanes<Dimensions> own = seeker.flight;
    move_to<false>(own, seeker.middle, epoch);
    for (std::size_t first = 0; first < balls.size; first += lane_count) {
      promising[count] = 2 * first + which;
      count += !sifts || may_hit<Dimensions, Wraps>(seeker, own, balls, first, now, epoch) ? 1 : 0;
    }
  }
  for (const std::size_t code : std::span(promising).first(count))
    offer_vector<Dimensions, Wraps, MaySleep>(seekers[code % 2], balls, code / 2, epoch);

  for (std::size_t which = 0; which < searches.size(); ++which) {
    const Seeker<Dimensions>& seeker = seekers[which];
    const Lanes time = least_of(seeker.soonest);
    const Lanes partner = least_of(where(seeker.soonest == time, seeker.partner, never));
    // The number -1 becomes look_again.
    searches[which].first = {hn::GetLane(time.raw), static_cast<Partner>(static_cast<int>(hn::GetLane(partner.raw)))};
    searches[which].quiet_until =
        hn::GetLane(least_of(where(seeker.partner == partner, seeker.second, seeker.soonest)).raw);
  }
}

void spoil(BallTable& balls, Index a, Index b) {
  for (std::size_t first = 0; first < balls.size; first += lane_count) {
    const Lanes partner = load(&balls.next_partner[first]);
    const LaneCondition is_spoiled = partner == static_cast<double>(a) || partner == static_cast<double>(b);
    store(where(is_spoiled, -1.0, partner), &balls.next_partner[first]);
    store(where(is_spoiled, load(&balls.fallback_time[first]), load(&balls.next_time[first])), &balls.next_time[first]);
    store(where(is_spoiled, load(&balls.fallback_order[first]), load(&balls.next_order[first])),
          &balls.next_order[first]);
  }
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
  constexpr std::array variants{find_contacts<2, false>, find_contacts<3, false>, find_contacts<2, true>,
                                find_contacts<3, true>};
  kernels = {variants[(geometry.dimensions == 2 ? 0 : 1) + (geometry.period == Vec3{} ? 0 : 2)],
             find_contacts<3, true, true>, spoil, first_order};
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
