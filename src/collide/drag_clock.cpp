#include "collide/drag_clock.hpp"

#include "numerics/portable_math.hpp"

// Both functions divide by the rounded pace's own distance from 1, which cancels its rounding where the drag is weak.
namespace carom {

double clock_time_under_drag(double real_time, double drag) {
  const double pace = portable_exp(-drag * real_time);
  if (pace == 1) return real_time;
  return pace < 0.5 ? (1 - pace) / drag : real_time * (pace - 1) / portable_log(pace);
}

double real_time_under_drag(double clock_time, double drag) {
  const double pace = 1 - drag * clock_time;
  return pace == 1 ? clock_time : clock_time * portable_log(pace) / (pace - 1);
}

}  // namespace carom
