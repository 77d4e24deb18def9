#include "hybrid/linear_flow.hpp"

#include <algorithm>
#include <cmath>

namespace carom::hybrid {
namespace {

/// Multiplies two square matrices whose last rows are zero and are not stored. Eigen's own product would sum in an
/// order that depends on the vector width.
void multiply(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b, Eigen::MatrixXd& result) {
  result.resizeLike(a);
  for (Eigen::Index column = 0; column < a.cols(); ++column) {
    for (Eigen::Index row = 0; row < a.rows(); ++row) {
      double sum = 0;
      for (Eigen::Index inner = 0; inner < a.rows(); ++inner) sum += a(row, inner) * b(inner, column);
      result(row, column) = sum;
    }
  }
}

}  // namespace

LinearFlow::LinearFlow(const Program& program, std::size_t symbols)
    : moving_(program.moving), evaluator_(*program.graph, symbols), tape_(evaluator_.record(program.linear_system)) {
  for (const NodeId entry : program.linear_system) entries_.push_back(evaluator_.slot_of(entry));
}

// This is scaling and squaring of the matrix [A x'(0); 0 0], whose last row is not stored. It works on exp - 1 instead
// of exp, so that no digits are lost if there are more halvings than needed.
void LinearFlow::advance(std::span<double> values, double duration) {
  std::ranges::copy(values, evaluator_.values.begin());
  evaluator_.run(tape_);
  const auto size = static_cast<Eigen::Index>(moving_.size());
  const auto entry = [&](Eigen::Index row, Eigen::Index column) {
    return evaluator_.values[entries_[row * (size + 1) + column]];
  };
  generator_.resize(size, size + 1);
  double norm = 0;
  for (Eigen::Index row = 0; row < size; ++row) {
    double row_sum = 0;
    for (Eigen::Index column = 0; column < size; ++column) {
      generator_(row, column) = entry(row, column);
      row_sum += std::abs(generator_(row, column));
    }
    generator_(row, size) = entry(row, size);
    norm = std::max(norm, row_sum);
  }
  // A state in equilibrium stays there, even where the exponential would overflow.
  if (duration == 0 || (generator_.col(size).array() == 0).all()) return;

  // So many halvings bring the norm under 1/8, where ten terms of the series reach full precision.
  const int halvings = norm > 0 && std::isfinite(norm) ? std::max(std::ilogb(norm) + std::ilogb(duration) + 5, 0) : 0;
  generator_ *= std::ldexp(duration, -halvings);
  exp_minus_one_.setZero(size, size + 1);
  for (int power = 10; power >= 1; --power) {
    multiply(generator_, exp_minus_one_, product_);
    exp_minus_one_ = (generator_ + product_) / power;
  }
  for (int doubling = 0; doubling < halvings; ++doubling) {
    multiply(exp_minus_one_, exp_minus_one_, product_);
    exp_minus_one_ = 2 * exp_minus_one_ + product_;
  }
  for (Eigen::Index row = 0; row < size; ++row) values[moving_[row]] += exp_minus_one_(row, size);
}

}  // namespace carom::hybrid
