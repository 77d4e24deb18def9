#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <span>
#include <vector>

#include "hybrid/evaluator.hpp"
#include "hybrid/program.hpp"

namespace carom::hybrid {

/// Solves a linear mode, x' = A x + b, in closed form: x(t) = x(0) + (exp(A t) - 1) x'(0) / A. This needs no steps, and
/// its cost rises only with the logarithm of t.
class LinearFlow {
 public:
  /// The program's method must be Method::linear.
  LinearFlow(const Program& program, std::size_t symbols);

  /// Moves a member's `values` on by `duration`.
  void advance(std::span<double> values, double duration);

 private:
  void propagate(std::span<double> values, int doublings);

  bool is_typed_;
  std::vector<std::size_t> moving_;
  Evaluator evaluator_;
  Tape tape_;
  /// The slot of each entry of the program's `linear_system`.
  std::vector<Slot> entries_;
  // The matrices are kept from call to call, to avoid allocating them for each member.
  Eigen::MatrixXd generator_;
  Eigen::MatrixXd exp_minus_one_;
  Eigen::MatrixXd product_;
};

}  // namespace carom::hybrid
