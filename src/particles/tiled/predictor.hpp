#pragma once

#include <cstdint>
#include <utility>

#include "collide/kernels.hpp"
#include "particles/event.hpp"
#include "particles/tiled/flight_log.hpp"
#include "particles/tiled/neighbourhood.hpp"

namespace carom {

/// Finds a particle's next event among its neighbours, some of which may have run ahead of it.
class Predictor {
 public:
  Predictor(const Neighbourhood& neighbourhood, const FlightLog& log, const Kernels& kernels)
      : neighbourhood_(neighbourhood),
        log_(log),
        scan_(kernels.scan),
        is_additive_(neighbourhood.space().contacts.is_additive()) {}

  /// The first event of the current flight, given that it has none before `from` that it must find by itself.
  [[nodiscard]] Prediction predict(Index slot, double from) const;

  /// For two particles at once. A scan is one long chain of dependent operations, and two of them overlap as long as
  /// no branch waits for the first.
  [[nodiscard]] std::pair<Prediction, Prediction> predict_both(Index slot, Index other, double from) const;

  /// rank_of, for slots.
  [[nodiscard]] std::uint64_t rank(Index slot, Partner partner) const {
    const auto& slots = neighbourhood_.slots;
    return rank_of(slots[slot].id, is_particle(partner) ? slots[partner].id : partner);
  }

  /// Whether, of two events of the particle in `slot`, `a` comes before `b`.
  [[nodiscard]] bool precedes(Index slot, const Prediction& a, const Prediction& b) const {
    return a.time < b.time || (a.time == b.time && rank(slot, a.partner) < rank(slot, b.partner));
  }

 private:
  /// Up to `scan_limit` neighbours from the `first` on, in one of the periodic images.
  [[nodiscard]] ScanResult scan(Index slot, double from, std::size_t image, std::uint32_t first) const;
  [[nodiscard]] ScanResult scan_with_factors(Index slot, ScanRequest request) const;

  /// The prediction, given the first scan.
  [[nodiscard]] Prediction conclude(Index slot, double from, const ScanResult& first_scan) const;
  [[nodiscard]] Prediction first_collision(Index slot, double from, const ScanResult& first_scan) const;
  void offer_closed_flights(Index slot, Index other, double from, const Vec3& image, Prediction& first) const;

  const Neighbourhood& neighbourhood_;
  const FlightLog& log_;
  ScanResult (*scan_)(const ScanRequest&);
  bool is_additive_;
};

}  // namespace carom
