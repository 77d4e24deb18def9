#pragma once

// Drag at one rate, without gravity, only slows the motion down: the balls take the paths that they would take without
// it, on the clock s = (1 - exp(-drag t)) / drag. So an epoch with drag runs on that clock, and its flights are
// straight and uniform as ever. They hold the velocities and spins that would give the true ones after decaying since
// the epoch's start; EpochParameters::pace() is the factor between the two. Without drag, both clocks are the same.
namespace carom {

/// What the epoch's clock shows when this much real time has passed.
double clock_time_under_drag(double real_time, double drag);
inline double clock_time(double real_time, double drag) {
  return drag == 0 ? real_time : clock_time_under_drag(real_time, drag);
}

/// The reverse.
double real_time_under_drag(double clock_time, double drag);
inline double real_time(double clock_time, double drag) {
  return drag == 0 ? clock_time : real_time_under_drag(clock_time, drag);
}

}  // namespace carom
