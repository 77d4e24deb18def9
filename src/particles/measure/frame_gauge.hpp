#pragma once

#include <array>
#include <optional>

#include "particles/measure/flux_totals.hpp"
#include "particles/measure/sums.hpp"

namespace carom {

/// Exact averages over the time between two frames. A value that is undefined is NaN.
struct FrameAverages {
  FrameAverages();

  /// These two are defined as those of the public Averages are.
  double pressure;
  std::array<double, tensor_components.size()> pressure_tensor{};
  /// The tensor's components below the diagonal, by off_diagonal. Only friction makes them differ from those above.
  std::array<double, off_diagonal.size()> mirrored_pressures{};
  /// The force that pushes each wall outwards, and the energy that it gives to the balls for each unit of time.
  std::array<double, wall_count> wall_force{};
  std::array<double, wall_count> wall_heat{};
};

/// The running totals at one frame.
struct FrameReading {
  double time = 0;
  FluxTotals fluxes;
  std::array<double, wall_count> wall_impulse{};
  std::array<double, wall_count> wall_heat{};
  RoomIntegral room;
  std::array<double, off_diagonal.size()> twist{};

  void transfer(Archive& archive) { archive(time, fluxes, wall_impulse, wall_heat, room); }
};

/// Takes the FrameAverages from the running totals of a state, whose epochs must tally the flux of momentum.
class FrameGauge {
 public:
  /// Returns the averages since the last call. The first call has none.
  FrameAverages read(const State& state, const Sums& sums, Workers& workers);

  [[nodiscard]] bool has_begun() const { return last_.has_value(); }

  void transfer(Archive& archive) { archive(last_); }
  /// Checkpoints from before there was spin lack this part.
  void transfer_twist(Archive& archive) {
    if (last_) archive(last_->twist);
  }

 private:
  static FrameAverages between(const FrameReading& before, const FrameReading& now, const State& state,
                               const Sums& sums);

  std::optional<FrameReading> last_;
};

}  // namespace carom
