#include "valve_odeint.hpp"

#include <algorithm>
#include <array>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_cash_karp54.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>
#include <cmath>
#include <cstddef>

namespace carom::bench {
namespace {

namespace odeint = boost::numeric::odeint;

/// The lift, its rate, and the pressure.
using ValveState = std::array<double, 3>;

struct Valve {
  double flow;

  void operator()(const ValveState& at, ValveState& rates, double /*time*/) const {
    rates = {at[1], -1.25 * at[1] - (at[0] + 10) + at[2], 20 * (flow - at[0] * std::sqrt(std::max(at[2], 0.0)))};
  }
};

/// Odeint has no events. So a step in which the lift or its rate changes sign is taken again, with the length that
/// Newton's method finds.
template <class Method>
class Follower {
 public:
  Follower(double tolerance, double flow) : valve_{flow}, tolerance_(tolerance) {}

  double time_after(int swings) {
    auto controlled = odeint::make_controlled<Method>(tolerance_, tolerance_);
    // The first swing is the start, from which the valve falls.
    for (double length = 1e-6; swings > 1;) {
      start_ = now_;
      double reached = 0;
      while (controlled.try_step(valve_, now_, reached, length) == odeint::fail) {
      }
      length_ = reached;
      const bool turns = start_[1] > 0 && now_[1] <= 0;
      if (turns) end_step_at_zero_of(1);
      if (!turns && now_[0] <= 0 && now_[1] < 0) hit_seat();
      time_ += length_;
      if (turns) swings = std::abs(now_[2] - now_[0] - 10) < steady_acceleration ? 0 : swings - 1;
    }
    return time_;
  }

 private:
  void end_step_at_zero_of(std::size_t component) {
    double low = 0;
    double high = length_;
    for (int iteration = 0; iteration < 50; ++iteration) {
      (now_[component] > 0 ? low : high) = length_;
      ValveState rates{};
      valve_(now_, rates, 0);
      const double correction = now_[component] / rates[component];
      if (std::abs(correction) < tolerance_ / 10) break;
      length_ = length_ - correction > low && length_ - correction < high ? length_ - correction : (low + high) / 2;
      method_.do_step(valve_, start_, 0.0, now_, length_);
    }
    now_[component] = 0;
  }

  void hit_seat() {
    end_step_at_zero_of(0);
    now_[1] *= -0.8;
    if (now_[1] >= 0.8 * closing_speed) return;
    // On the seat, the pressure rises at a constant rate until it lifts the valve.
    length_ += std::max(10 - now_[2], 0.0) / (20 * valve_.flow);
    now_ = {0, 0, std::max(now_[2], 10.0)};
  }

  Valve valve_;
  double tolerance_;
  Method method_;
  ValveState start_{};
  ValveState now_{0.2, 0, 0};
  double time_ = 0;
  double length_ = 0;
};

}  // namespace

double valve_by_odeint(Stepper stepper, double tolerance, double flow, int swings) {
  return stepper == Stepper::cash_karp
             ? Follower<odeint::runge_kutta_cash_karp54<ValveState>>(tolerance, flow).time_after(swings)
             : Follower<odeint::runge_kutta_fehlberg78<ValveState>>(tolerance, flow).time_after(swings);
}

}  // namespace carom::bench
