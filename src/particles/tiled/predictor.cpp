#include "particles/tiled/predictor.hpp"

#include <bit>

#include "collide/pair.hpp"
#include "collide/wall.hpp"
#include "particles/tiled/shell_exit.hpp"

namespace carom {
namespace {

/// Flights that began at this time or later may have been preceded by one that this particle hits from `from` on.
double ahead_from(const Flight& flight, double from) {
  return from > flight.time ? from : std::bit_cast<double>(std::bit_cast<std::uint64_t>(flight.time) + 1);
}

}  // namespace

Prediction Predictor::predict(Index slot, double from) const {
  const Space& space = neighbourhood_.space();
  const Slot& own = neighbourhood_.slots[slot];
  const Flight& flight = neighbourhood_.flights[slot];

  const double exit = PlaceInShell(flight, own.shell, neighbourhood_.slack(), from, space).exit_time(space);
  Prediction first{never, look_again};
  const auto offer = [&](const Prediction& event) {
    if (precedes(slot, event, first)) first = event;
  };

  ScanRequest request{&flight, neighbourhood_.flights.data(), nullptr, 0,
                      from,    ahead_from(flight, from),      nullptr, &space};
  for (const Vec3& image : neighbourhood_.images()) {
    request.image_offset = &image;
    for (std::uint32_t done = 0; done < own.neighbour_count; done += scan_limit) {
      request.neighbours = own.neighbours + done;
      request.count = std::min(own.neighbour_count - done, scan_limit);
      const ScanResult result = scan_(request);
      for (std::uint64_t bits = result.time < never ? result.earliest : 0; bits != 0; bits &= bits - 1) {
        offer({result.time, request.neighbours[std::countr_zero(bits)]});
      }
      for (std::uint64_t bits = result.ahead; bits != 0; bits &= bits - 1) {
        offer_closed_flights(slot, request.neighbours[std::countr_zero(bits)], from, image, first);
      }
    }
  }
  if (own.near_wall) {
    const WallHit hit = first_wall_hit(flight, space);
    offer({hit.time, wall_code(hit.wall)});
  }
  return exit <= first.time ? Prediction{exit, reach_edge} : first;
}

void Predictor::offer_closed_flights(Index slot, Index other, double from, const Vec3& image, Prediction& first) const {
  const Flight& flight = neighbourhood_.flights[slot];
  const Flight& current = neighbourhood_.flights[other];
  const double earliest_end = ahead_from(flight, from);
  std::uint32_t entry = neighbourhood_.slots[other].past;
  for (double end = current.time; end >= earliest_end;) {
    const ClosedFlight& closed = log_[entry];
    const RelativeMotion motion(flight, closed.with_radius(current.radius), neighbourhood_.space());
    const double time = motion.contact_time(motion.nearest_shift(from) + image);
    if (precedes(other, {time, slot}, {end, closed.partner}) && precedes(slot, {time, other}, first)) {
      first = {time, other};
    }
    end = closed.time;
    entry = closed.past;
  }
}

}  // namespace carom
