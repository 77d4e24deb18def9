#pragma once

#include <cstddef>
#include <vector>

#include "equations/running/workspace.hpp"

namespace carom::equations {

/// The Taylor coefficients of a tape's values for one member, with their errors. The lanes compute the same far faster,
/// but cannot tell a zero from rounding. That is needed only where a member meets a surface along its tangent.
class Jet {
 public:
  /// The workspace must hold the values and the errors that the tape gives. `is_still` marks the slots whose values do
  /// not change.
  Jet(const Workspace& work, const Tape& tape, const std::vector<bool>& is_still);

  /// Begins the next power. The caller then sets its coefficient for each moving variable, and calls run().
  void add_power() { powers_.emplace_back(is_still_.size()); }
  void run();

  Inexact& at(Slot slot, std::size_t power) { return powers_[power][slot].own; }

 private:
  /// Some recurrences need one or two more series, such as the cosine beside a sine.
  struct Coefficients {
    Inexact own, companion, exponent;
  };
  struct Series {
    Slot slot;
    Inexact Coefficients::* part = &Coefficients::own;
  };

  Inexact& at(Series series, std::size_t power) { return powers_[power][series.slot].*series.part; }
  Inexact convolution(Series a, Series b, std::size_t from, std::size_t to);
  Inexact integral_of_product(Series changing, Series factor);
  Inexact integral_of_quotient(Series changing, Series divisor, Inexact first_divisor, Series result);
  Inexact next_coefficient(const hybrid::TapeInstruction& instruction);

  const Tape& tape_;
  const std::vector<bool>& is_still_;
  /// Indexed as [power][slot].
  std::vector<std::vector<Coefficients>> powers_;
};

}  // namespace carom::equations
