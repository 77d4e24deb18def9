#pragma once

#include <span>

#include "equations/typed_model.hpp"
#include "hybrid/integrator.hpp"
#include "run/report.hpp"

namespace carom::viewer {

/// Runs one member again to get each output at each of the `times`, after any event at that time. A result stores only
/// the times of its events, and its frames are too far apart to interpolate where they happened.
hybrid::Results::Columns outputs_at(std::span<const double> times, const hybrid::CompiledModel& model,
                                    hybrid::Integration integration, const hybrid::Members& member);

/// A typed model's shapes and state chart, as types.d.ts describes them.
Json drawing_json(const equations::Drawing& drawing);

}  // namespace carom::viewer
