#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "particles/schedule/tiled/band_bounds.hpp"
#include "particles/schedule/tiled/departure.hpp"
#include "particles/schedule/tiled/flight_log.hpp"
#include "particles/schedule/tiled/neighbourhood.hpp"
#include "particles/schedule/tiled/sketch_scan.hpp"

namespace carom {

/// Takes the place of a Predictor's second stage, in an epoch that has bands.
class BandPredictor {
 public:
  BandPredictor(Neighbourhood& neighbourhood, const FlightLog& log) : neighbourhood_(neighbourhood), log_(log) {}

  /// Writes the next event of each of the first `count` particles of a batch into its slot. Unless `some_are_ahead`,
  /// the log is not read.
  void answer(Scans& scans, const Departures& departures, std::size_t count, bool some_are_ahead);

 private:
  /// Bounds the events with all neighbours, and times that with the likeliest.
  void time_likeliest(Scans& scans, const Departures& departures, std::size_t count);

  Neighbourhood& neighbourhood_;
  const FlightLog& log_;
  std::array<BandBounds, Scans::capacity> bounds_{};
  std::vector<BandRow> rows_;
  PairBatch pairs_;
  std::array<const Band*, Scans::capacity + most_flight_lanes> bands_{};
};

}  // namespace carom
