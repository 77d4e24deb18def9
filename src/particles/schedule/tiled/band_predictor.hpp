#pragma once

#include "particles/schedule/tiled/flight_log.hpp"
#include "particles/schedule/tiled/neighbourhood.hpp"

namespace carom {

/// Writes a particle's next event into its slot, in an epoch that has bands. This takes the place of the Predictor's
/// second stage. The particle has no event before `from`, and leaves its shell no sooner than `exit`. Unless
/// `some_are_ahead`, the log is not read.
void predict_in_bands(Neighbourhood& neighbourhood, const FlightLog& log, Index slot, double from, double exit,
                      bool some_are_ahead);

}  // namespace carom
