#include "particles/schedule/tiled/band_predictor.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "collide/step.hpp"
#include "particles/state/solo_events.hpp"

namespace carom {
namespace {

/// Tries the flights of a particle's neighbours one by one, for what the kernel leaves out.
class PairTrials {
 public:
  PairTrials(Neighbourhood& neighbourhood, Index slot, double from)
      : neighbourhood_(neighbourhood), list_(neighbourhood.band_lists[slot]), slot_(slot), from_(from) {}

  /// Unlike the kernel, this settles ties by rank, and tries every periodic image.
  void try_present_flights() const {
    for (std::uint32_t place = 0; place < list_.size; ++place) {
      const Index other = list_.slots[place];
      try_flight(place, neighbourhood_.flights[other], neighbourhood_.slots[other].past, {never, look_again});
    }
  }

  /// Only an event of the pair itself changes its band, and the particle has had none since its flight began. So the
  /// band holds for every flight of the neighbour that has ended at `earliest_end` or later.
  void try_closed_flights(const FlightLog& log, double earliest_end) const {
    for (std::uint32_t place = 0; place < list_.size; ++place) {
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
};

}  // namespace

void predict_in_bands(Neighbourhood& neighbourhood, const FlightLog& log, Index slot, double from, double exit,
                      bool some_are_ahead) {
  const EpochParameters& epoch = neighbourhood.epoch();
  const Flight& flight = neighbourhood.flights[slot];
  const BandList& list = neighbourhood.band_lists[slot];
  const BandScan scan = neighbourhood.kernels().band_scan(flight, list, neighbourhood.flights.data(), from, epoch);

  Slot& own = neighbourhood.slots[slot];
  own.time = exit;
  own.partner = reach_edge;
  own.quiet = 0;
  const PairTrials trials(neighbourhood, slot, from);
  if (neighbourhood.has_images() || (scan.first < exit && scan.second == scan.first)) {
    trials.try_present_flights();
  } else if (scan.first < exit) {
    own.time = scan.first;
    own.partner = list.slots[scan.place];
    own.partner_past = neighbourhood.slots[own.partner].past;
    const double quiet = std::min({scan.second, exit, epoch.horizon}) - scan.first;
    own.set_quiet(static_cast<float>(std::clamp(quiet * neighbourhood.sketch_scale().per_time, 0.0, 1e30)));
  }
  if (own.has_solo_events) neighbourhood.offer_solo_event(slot, from);

  const double earliest_end = std::max(from, std::bit_cast<double>(std::bit_cast<std::uint64_t>(flight.time) + 1));
  if (some_are_ahead && scan.latest_start >= earliest_end) trials.try_closed_flights(log, earliest_end);
}

}  // namespace carom
