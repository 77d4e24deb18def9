#include "particles/schedule/tiled/departure.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/tiled/departure.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

using FloatTag = hn::Rebind<float, DoubleTag>;
using Quad = std::array<hn::Vec<FloatTag>, 4>;

HWY_INLINE hn::Vec<FloatTag> narrowed(Lanes values) { return hn::DemoteTo(FloatTag(), values.raw); }
HWY_INLINE Lanes widened(hn::Vec<FloatTag> values) { return hn::PromoteTo(DoubleTag(), values); }

template <std::size_t Dimensions>
HWY_INLINE void sketch(FlightLanes<Dimensions> flight, Departures& departures, std::size_t first,
                       const SketchScale& scale, const EpochParameters& epoch) {
  const FloatTag narrow;
  const auto zero = hn::Zero(narrow);
  // The factor keeps the rounded time from being later than the true one.
  const auto time = narrowed((load(&departures.from[first]) - scale.origin) * (scale.per_time * (1 - 0x1p-23)));
  Lanes radius = product_plus(flight.radius, scale.per_radius, scale.blur);
  if (epoch.has_sleepers) radius = where(is_still(flight), -radius, radius);
  move_to(flight, product_plus(widened(time), scale.time_unit, scale.origin), epoch);
  store(widened(time), &departures.sketch_time[first]);

  Quad place{zero, zero, zero, time};
  Quad motion{zero, zero, zero, narrowed(radius)};
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    const Lanes spans = flight.position[axis] * scale.per_span[axis];
    // The last place of this sum is worth one step, so the low half of its bits counts the steps.
    const Lanes biased = (spans - nearest_whole_plus(spans, 0)) + 0x1.8p20;
    const auto steps = hn::BitCast(hn::RebindToUnsigned<DoubleTag>(), biased.raw);
    place[axis] = hn::BitCast(narrow, hn::TruncateTo(hn::RebindToUnsigned<FloatTag>(), steps));
    motion[axis] = narrowed(flight.velocity[axis] * scale.per_speed);
  }
  hn::StoreInterleaved4(place[0], place[1], place[2], place[3], narrow, departures.sketch[0][first].data());
  hn::StoreInterleaved4(motion[0], motion[1], motion[2], motion[3], narrow, departures.sketch[1][first].data());
}

/// The image of each flight that lies beside its shell along y.
template <std::size_t Dimensions>
HWY_INLINE void move_to_shell(FlightLanes<Dimensions>& flight, Lanes from, Lanes shell_height,
                              const EpochParameters& epoch) {
  const Lanes periods =
      nearest_whole_plus((position_at(flight, from, epoch)[1] - shell_height) * epoch.inverse_period[1], 0);
  flight.position[0] = less_product(flight.position[0], periods, tilt_at(flight.time, epoch));
  flight.position[1] = less_product(flight.position[1], periods, epoch.period[1]);
  flight.velocity[0] = less_product(flight.velocity[0], periods, epoch.image_speed);
}

HWY_INLINE Lanes flow_at_height(Lanes height, const EpochParameters& epoch) {
  return (height - epoch.size[1] / 2) * epoch.shear_rate;
}

/// Under shear, each shell has moved with the flow since it was `built`.
template <std::size_t Dimensions>
HWY_INLINE Lanes exit_times(FlightLanes<Dimensions> flight, Lanes from, const Quad& shell, double built,
                            const EpochParameters& epoch) {
  const LaneCondition sleeps = epoch.has_sleepers ? is_still(flight) : LaneCondition();
  move_to(flight, from, epoch);
  if (epoch.is_tilted) [[unlikely]] {
    const Lanes flow = flow_at_height(widened(shell[1]), epoch);
    flight.position[0] = less_product(flight.position[0], flow, from - built);
    flight.velocity[0] = flight.velocity[0] - flow;
  }
  Vector<Lanes, Dimensions> offset;
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    const Lanes unshifted = flight.position[axis] - widened(shell[axis]);
    const Lanes periods = nearest_whole_plus(unshifted * epoch.inverse_period[axis], 0);
    offset[axis] = less_product(unshifted, periods, epoch.period[axis]);
  }
  const Lanes squared_offset = squared_norm(offset);

  Lanes room = less_product(widened(shell[3]), flight.radius, epoch.reach);
  Lanes horizon = never;
  if (epoch.has_gravity) {
    // The exact exit is a quartic's root. Instead, look only as far ahead as the path sags by half the room that is
    // left, and keep that much clear.
    const Lanes left = maximum(room - square_root(squared_offset), 0.0);
    horizon = where(sleeps, never, square_root(left / epoch.gravity_size));
    room = less_product(room, left, 0.5);
  }
  const Lanes squared_speed = squared_norm(flight.velocity);
  const Lanes radial = dot(offset, flight.velocity);
  const Lanes discriminant = less_product(radial * radial, squared_speed, less_product(squared_offset, room, room));
  const Lanes delay =
      where(squared_speed > 0.0, (square_root(magnitude(discriminant)) - radial) / squared_speed, never);
  return maximum(from + minimum(delay, horizon), next_instant(from));
}

template <std::size_t Dimensions>
void depart(Departures& departures, std::size_t count, const SketchScale& scale, const EpochParameters& epoch) {
  std::fill_n(&departures.flight[count], most_flight_lanes, &idle_flight);
  for (std::size_t first = 0; first < count; first += lane_count) {
    FlightLanes<Dimensions> flight(&departures.flight[first]);
    const Lanes from = load(&departures.from[first]);
    Quad shell;
    hn::LoadInterleaved4(FloatTag(), reinterpret_cast<const float*>(&departures.shell[first]), shell[0], shell[1],
                         shell[2], shell[3]);
    if (epoch.is_tilted) [[unlikely]]
      move_to_shell(flight, from, widened(shell[1]), epoch);
    sketch(flight, departures, first, scale, epoch);
    store(exit_times(flight, from, shell, scale.origin, epoch), &departures.exit[first]);
  }
}

template <std::size_t Dimensions>
void place_shells(std::span<const Flight> flights, const ShellPlan& plan, const EpochParameters& epoch, Shell* shells) {
  for (std::size_t first = 0; first < flights.size(); first += lane_count) {
    const std::size_t used = std::min(lane_count, flights.size() - first);
    std::array<const Flight*, lane_count> rows;
    for (std::size_t lane = 0; lane < lane_count; ++lane) rows[lane] = &flights[first + std::min(lane, used - 1)];
    FlightLanes<Dimensions> flight(rows.data());
    move_to(flight, Lanes(plan.now), epoch);
    if (epoch.is_tilted) flight.velocity[0] = flight.velocity[0] - flow_at_height(flight.position[1], epoch);
    const Lanes ahead = minimum(plan.lead, plan.longest_lead / square_root(squared_norm(flight.velocity) + 1e-300));

    const auto zero = hn::Zero(FloatTag());
    Quad shell{zero, zero, zero,
               narrowed(product_plus(flight.radius, epoch.reach / plan.usable, plan.margin / plan.usable))};
    for (std::size_t axis = Dimensions; axis-- > 0;) {
      const Lanes centre = product_plus(flight.velocity[axis], ahead, flight.position[axis]);
      const Lanes periods = nearest_whole_plus((centre - epoch.period[axis] / 2) * epoch.inverse_period[axis], 0);
      if (axis == 1 && epoch.is_tilted)
        flight.position[0] = less_product(flight.position[0], periods, tilt_at(plan.now, epoch));
      shell[axis] = narrowed(less_product(centre, periods, epoch.period[axis]));
    }
    std::array<Shell, lane_count> last;
    Shell* const to = used == lane_count ? shells + first : last.data();
    hn::StoreInterleaved4(shell[0], shell[1], shell[2], shell[3], FloatTag(), reinterpret_cast<float*>(to));
    if (used < lane_count) std::copy_n(last.begin(), used, shells + first);
  }
}

void choose_departure_kernel(int dimensions, DepartureKernel& kernel) {
  kernel = dimensions == 2 ? DepartureKernel{depart<2>, place_shells<2>} : DepartureKernel{depart<3>, place_shells<3>};
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_departure_kernel);

std::vector<DepartureKernel> departure_kernels(int dimensions) {
  return kernels_of<DepartureKernel>(HWY_DISPATCH_TABLE(choose_departure_kernel), dimensions);
}

}  // namespace carom
#endif
