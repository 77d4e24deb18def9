#pragma once

#include "carom/hybrid/model.hpp"

// docs/models.md has the equations and the state charts.
namespace carom::hybrid {

Model pendulum();
Model bouncing_ball();
Model stairs();
Model price();

}  // namespace carom::hybrid
