#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "equations/running/regime.hpp"

namespace carom::equations {

/// Takes a member past a place where its flow has no Taylor series, as sqrt(p) has none at p = 0, or where that series
/// overflows. It takes steps of the classical Runge-Kutta method, which needs only the rates' values, and estimates
/// their errors by halving. They start very short and grow, until the lanes can take over again.
class Bridge {
 public:
  Bridge(Workspace& work, const Regime& regime, double tolerance);

  struct Step {
    double length = 0;
    /// The index in Regime::gaps() of the gap that ends it, if one does.
    std::optional<std::size_t> guard;
  };

  /// Plans a step from the state in the workspace. `length` is the length to try first, and becomes that for the next
  /// step. Returns nothing if the motion cannot go on; the workspace then holds the rates at the start.
  std::optional<Step> plan(double& length, double longest);

  /// Puts the state at this time after the start of the planned step into the workspace, with its errors.
  void move_by(double duration);

 private:
  using Vector = std::vector<double>;

  Vector rates_at(const Vector& state);
  Vector runge_kutta(const Vector& from, const Vector& first_rates, double length);
  Vector state_after(double duration);
  bool is_accurate(double length);
  bool passes_singularity(double length, double time);
  Vector gaps_at(const Vector& state);
  [[nodiscard]] std::optional<std::size_t> fallen(const Vector& gaps) const;
  Step until_first_fall(double length);

  Workspace& work_;
  const Regime& regime_;
  double tolerance_;
  std::vector<hybrid::Equations::Gap> guards_;
  Computation gaps_;

  /// These describe the start of the planned step. A rate that is not finite there counts as zero.
  Vector start_;
  Vector start_errors_;
  Vector start_rates_;
  bool has_rates_ = true;
  /// The error of each rate that is zero within that error.
  Vector noise_;
  /// Each gap times its `watch`, and the error of that.
  Vector start_gaps_;
  Vector gap_errors_;
};

}  // namespace carom::equations
