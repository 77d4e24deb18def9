#include "particles/schedule/tiled/band_predictor.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "collide/step.hpp"
#include "particles/state/solo_events.hpp"

namespace carom {
namespace {

/// Finds one particle's next event among the flights of its neighbours.
class PairTrials {
 public:
  /// The particle has no event before `from`, and leaves its shell no sooner than `exit`.
  PairTrials(Neighbourhood& neighbourhood, Index slot, double from, double exit)
      : neighbourhood_(neighbourhood), list_(neighbourhood.band_lists[slot]), slot_(slot), from_(from), exit_(exit) {}

  /// Takes the `time` with the likeliest neighbour, and returns true, if the bounds rule out all other present flights.
  [[nodiscard]] bool try_likeliest(const BandBounds& bounds, double time) const {
    const SketchScale& scale = neighbourhood_.sketch_scale();
    const double second =
        scale.origin + (double{neighbourhood_.sketches[slot_].time} + bounds.second) * scale.time_unit;
    // The factor covers the rounding of the exact times, which goes with the clock and not with the delay.
    const double surely_second = second * (1 - 0x1p-48);
    if (!(std::min(time, exit_) < surely_second)) return false;
    expect(bounds.likeliest, time, surely_second);
    return true;
  }

  /// Returns whether a neighbour has flights in the log that must be tried too.
  [[nodiscard]] bool scan_present_flights() const {
    const BandScan scan = neighbourhood_.kernels().band_scan.scan(
        neighbourhood_.flights[slot_], list_, neighbourhood_.flights.data(), from_, neighbourhood_.epoch());
    const bool is_plain = !neighbourhood_.has_images() && (scan.first >= exit_ || scan.first < scan.second);
    expect(scan.place, is_plain ? scan.first : never, scan.second);
    // Unlike the kernel, this settles ties by rank, and tries every periodic image.
    for (std::uint32_t place = 0; place < list_.size && !is_plain; ++place) {
      const Index other = list_.slots[place];
      try_flight(place, neighbourhood_.flights[other], neighbourhood_.slots[other].past, {never, look_again});
    }
    return scan.latest_start >= earliest_end();
  }

  /// Only an event of the pair itself changes its band, and the particle has had none since its flight began. So the
  /// band holds for every flight of the neighbour that has ended since.
  void try_closed_flights(const FlightLog& log) const {
    const double earliest_end = this->earliest_end();
    for (std::uint32_t place = 0; place < list_.size; ++place) {
      // The sketches are in the cache, and most of the flights are not.
      if (neighbourhood_.sketches[list_.slots[place]].time < neighbourhood_.sketches[slot_].time) continue;
      const Flight& present = neighbourhood_.flights[list_.slots[place]];
      if (present.time < earliest_end) continue;
      std::uint32_t number = neighbourhood_.slots[list_.slots[place]].past;
      for (double end = present.time; end >= earliest_end;) {
        const ClosedFlight& closed = log[number];
        try_flight(place, closed.with_radius(present.radius), closed.past, {end, closed.partner});
        end = closed.time;
        number = closed.past;
      }
    }
  }

 private:
  /// A flight that has ended earlier than this cannot be met any more.
  [[nodiscard]] double earliest_end() const {
    return std::max(from_, std::bit_cast<double>(std::bit_cast<std::uint64_t>(neighbourhood_.flights[slot_].time) + 1));
  }

  /// Writes the event with this neighbour into the slot, or the exit if that is sooner. No other is before `second`.
  void expect(std::uint32_t place, double time, double second) const {
    Slot& own = neighbourhood_.slots[slot_];
    own.time = exit_;
    own.partner = reach_edge;
    own.quiet = 0;
    if (!(time < exit_)) return;
    own.time = time;
    own.partner = list_.slots[place];
    own.partner_past = neighbourhood_.slots[own.partner].past;
    const double quiet = std::min({second, exit_, neighbourhood_.epoch().horizon}) - time;
    own.set_quiet(static_cast<float>(std::clamp(quiet * neighbourhood_.sketch_scale().per_time, 0.0, 1e30)));
  }

  [[nodiscard]] double time_with(const Flight& flight, BandId band) const {
    const EpochParameters& epoch = neighbourhood_.epoch();
    const MotionInBand motion(neighbourhood_.flights[slot_], flight, band, epoch);
    if (!neighbourhood_.has_images() || (*epoch.bands)[band].captures()) return motion.end_time_near(from_);
    double time = never;
    for (const Vec3& offset : neighbourhood_.images())
      time = std::min(time, motion.end_time(motion.nearest_shift(from_, offset)));
    return time;
  }

  /// `past` tells which of the neighbour's flights it is, and `end` is the event that ends it.
  void try_flight(std::uint32_t place, const Flight& flight, std::uint32_t past, const Prediction& end) const {
    const Index other = list_.slots[place];
    const double time = time_with(flight, list_.bands[place]);
    if (time > end.time || time == never) return;
    Slot& own = neighbourhood_.slots[slot_];
    own.quiet = 0;
    if (!neighbourhood_.precedes(other, {time, slot_}, end) ||
        !neighbourhood_.precedes(slot_, {time, other}, {own.time, own.partner}))
      return;
    own.time = time;
    own.partner = other;
    own.partner_past = past;
  }

  Neighbourhood& neighbourhood_;
  const BandList& list_;
  Index slot_;
  double from_;
  double exit_;
};

}  // namespace

void BandPredictor::time_likeliest(Scans& scans, const Departures& departures, std::size_t count) {
  const SketchScale& scale = neighbourhood_.sketch_scale();
  const RoughBands rough{neighbourhood_.sketches.data(),
                         neighbourhood_.rough_ends.data(),
                         scale.step,
                         scale.blur,
                         static_cast<float>(scale.per_length / scale.per_radius),
                         static_cast<float>(scale.per_length)};
  const BandLists& lists = neighbourhood_.band_lists;
  neighbourhood_.kernels().band_bounds(scans, std::span(bounds_).first(count), lists, rough, rows_);

  const Band* const table = neighbourhood_.epoch().bands->data();
  for (std::size_t k = 0; k < count; ++k) {
    const BandList& list = lists[scans.slot[k]];
    const Index other = list.slots[bounds_[k].likeliest];
    pairs_.set(k, &neighbourhood_.flights[scans.slot[k]], &neighbourhood_.flights[other], departures.from[k], 0);
    bands_[k] = table + list.bands[bounds_[k].likeliest];
    __builtin_prefetch(&neighbourhood_.flights[other]);
    __builtin_prefetch(&neighbourhood_.slots[other]);
    scans.lookahead.fetch_sketches();
  }
  std::fill_n(&pairs_.own[count], most_flight_lanes, &idle_flight);
  std::fill_n(&pairs_.other[count], most_flight_lanes, &idle_flight);
  std::fill_n(&bands_[count], most_flight_lanes, table + BandTable::idle);
  neighbourhood_.kernels().band_scan.time_pairs(pairs_, bands_.data(), count, neighbourhood_.epoch());
}

void BandPredictor::answer(Scans& scans, const Departures& departures, std::size_t count, bool some_are_ahead) {
  const EpochParameters& epoch = neighbourhood_.epoch();
  for (const Index slot : std::span(scans.slot).first(count)) neighbourhood_.band_lists[slot].prefetch();
  const bool has_bounds =
      !(epoch.has_gravity || epoch.is_tilted || epoch.growth != 0 || epoch.has_sinks || neighbourhood_.has_images());
  if (has_bounds) time_likeliest(scans, departures, count);

  for (std::size_t k = 0; k < count; ++k) {
    scans.lookahead.fetch_resident();
    const Index slot = scans.slot[k];
    const PairTrials trials(neighbourhood_, slot, departures.from[k], departures.exit[k]);
    const bool is_settled = has_bounds && trials.try_likeliest(bounds_[k], pairs_.time[k]);
    const bool may_be_behind = is_settled ? bounds_[k].may_be_behind : trials.scan_present_flights();
    if (neighbourhood_.slots[slot].has_solo_events) neighbourhood_.offer_solo_event(slot, departures.from[k]);
    if (some_are_ahead && may_be_behind) trials.try_closed_flights(log_);
  }
}

}  // namespace carom
