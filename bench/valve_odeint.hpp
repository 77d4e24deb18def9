#pragma once

#include <cstdint>

namespace carom::bench {

/// The valve closes at an impact that is slower than this.
inline constexpr double closing_speed = 1e-6;
/// The valve counts as steady once its acceleration at the top of a swing is below this.
inline constexpr double steady_acceleration = 1e-9;

/// Odeint's methods of the orders 5 and 8.
enum class Stepper : std::uint8_t { cash_karp, fehlberg };

/// Follows the scenario `relief-valve` with Boost.Odeint, and returns the time at which it has made so many `swings` or
/// is steady.
double valve_by_odeint(Stepper stepper, double tolerance, double flow, int swings);

}  // namespace carom::bench
