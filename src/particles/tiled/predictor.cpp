#include "particles/tiled/predictor.hpp"

#include <array>
#include <bit>

#include "collide/pair.hpp"
#include "particles/solo_events.hpp"
#include "particles/tiled/shell_exit.hpp"

namespace carom {
namespace {

/// Flights that began at this time or later may have been preceded by one that this particle hits from `from` on.
double ahead_from(const Flight& flight, double from) {
  return from > flight.time ? from : std::bit_cast<double>(std::bit_cast<std::uint64_t>(flight.time) + 1);
}

}  // namespace

inline ScanResult Predictor::scan(Index slot, double from, std::size_t image, std::uint32_t first) const {
  const Slot& own = neighbourhood_.slots[slot];
  const Flight& flight = neighbourhood_.flights[slot];
  const ScanRequest request{.own = &flight,
                            .flights = neighbourhood_.flights.data(),
                            .neighbours = own.neighbours + first,
                            .count = std::min(own.neighbour_count - first, scan_limit),
                            .from = from,
                            .ahead_from = ahead_from(flight, from),
                            .image_offset = &neighbourhood_.images()[image],
                            .contact_factors = nullptr,
                            .space = &neighbourhood_.space()};
  return is_additive_ ? scan_(request) : scan_with_factors(slot, request);
}

[[gnu::noinline]] ScanResult Predictor::scan_with_factors(Index slot, ScanRequest request) const {
  std::array<double, scan_limit> factors;
  for (std::uint32_t k = 0; k < (request.count + list_padding - 1) / list_padding * list_padding; ++k) {
    factors[k] = neighbourhood_.contact_factor(slot, request.neighbours[k]);
  }
  request.contact_factors = factors.data();
  return scan_(request);
}

Prediction Predictor::predict(Index slot, double from) const { return conclude(slot, from, scan(slot, from, 0, 0)); }

std::pair<Prediction, Prediction> Predictor::predict_both(Index slot, Index other, double from) const {
  const ScanResult own_scan = scan(slot, from, 0, 0);
  const ScanResult other_scan = scan(other, from, 0, 0);
  return {conclude(slot, from, own_scan), conclude(other, from, other_scan)};
}

Prediction Predictor::conclude(Index slot, double from, const ScanResult& first_scan) const {
  const Space& space = neighbourhood_.space();
  const Slot& own = neighbourhood_.slots[slot];
  const Flight& flight = neighbourhood_.flights[slot];
  const double exit = PlaceInShell(flight, own.shell, neighbourhood_.slack(), from, space).exit_time(space);

  // Nearly always the first scan saw every candidate, and found no tie and no neighbour ahead.
  Prediction first{first_scan.time, own.neighbours[std::countr_zero(first_scan.earliest) % scan_limit]};
  if ((first_scan.ahead | (first_scan.earliest & (first_scan.earliest - 1))) != 0 || own.neighbour_count > scan_limit ||
      neighbourhood_.images().size() > 1) {
    first = first_collision(slot, from, first_scan);
  }
  if (own.has_solo_events) {
    const Prediction solo = first_solo_event(flight, own.id, from, std::min(exit, first.time), space);
    if (precedes(slot, solo, first)) first = solo;
  }
  const std::array partners{first.partner, reach_edge};
  return {std::min(exit, first.time), partners[exit <= first.time ? 1 : 0]};
}

Prediction Predictor::first_collision(Index slot, double from, const ScanResult& first_scan) const {
  const Slot& own = neighbourhood_.slots[slot];
  Prediction first{never, look_again};
  for (std::size_t image = 0; image < neighbourhood_.images().size(); ++image) {
    for (std::uint32_t done = 0; done < own.neighbour_count; done += scan_limit) {
      const ScanResult result = image == 0 && done == 0 ? first_scan : scan(slot, from, image, done);
      for (std::uint64_t bits = result.earliest; bits != 0; bits &= bits - 1) {
        const Prediction hit{result.time, own.neighbours[done + std::countr_zero(bits)]};
        if (precedes(slot, hit, first)) first = hit;
      }
      for (std::uint64_t bits = result.ahead; bits != 0; bits &= bits - 1) {
        offer_closed_flights(slot, own.neighbours[done + std::countr_zero(bits)], from, neighbourhood_.images()[image],
                             first);
      }
    }
  }
  return first;
}

void Predictor::offer_closed_flights(Index slot, Index other, double from, const Vec3& image, Prediction& first) const {
  const Flight& flight = neighbourhood_.flights[slot];
  const Flight& current = neighbourhood_.flights[other];
  const double earliest_end = ahead_from(flight, from);
  std::uint32_t entry = neighbourhood_.slots[other].past;
  for (double end = current.time; end >= earliest_end;) {
    const ClosedFlight& closed = log_[entry];
    const RelativeMotion motion(flight, closed.with_radius(current.radius), neighbourhood_.contact_factor(slot, other),
                                neighbourhood_.space());
    const double time = motion.contact_time(motion.nearest_shift(from) + image);
    if (precedes(other, {time, slot}, {end, closed.partner}) && precedes(slot, {time, other}, first)) {
      first = {time, other};
    }
    end = closed.time;
    entry = closed.past;
  }
}

}  // namespace carom
