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

/// Squares a matrix that is given by its entries off the diagonal, its diagonal, and that diagonal less one.
void square(Eigen::MatrixXd& off_diagonal, Eigen::VectorXd& diagonal, Eigen::VectorXd& minus_one,
            Eigen::MatrixXd& product) {
  const Eigen::Index size = off_diagonal.rows();
  multiply(off_diagonal, off_diagonal, product);
  for (Eigen::Index column = 0; column <= size; ++column) {
    for (Eigen::Index row = 0; row < size; ++row) {
      if (row == column) continue;
      off_diagonal(row, column) = off_diagonal(row, column) * (diagonal[row] + diagonal[column]) + product(row, column);
    }
  }
  for (Eigen::Index row = 0; row < size; ++row) {
    const double whole = diagonal[row] * diagonal[row] + product(row, row);
    minus_one[row] = whole < 0.5 ? whole - 1 : minus_one[row] * (2 + minus_one[row]) + product(row, row);
    diagonal[row] = whole < 0.5 ? whole : 1 + minus_one[row];
  }
}

}  // namespace

LinearFlow::LinearFlow(const Program& program, std::size_t symbols)
    : is_typed_(program.is_typed),
      moving_(program.moving),
      evaluator_(*program.graph, symbols),
      tape_(evaluator_.record(program.linear_system)) {
  for (const NodeId entry : program.linear_system) entries_.push_back(evaluator_.slot_of(entry));
}

// This is scaling and squaring of the matrix [A x'(0); 0 0], whose last row is not stored. It works on exp - 1 instead
// of exp, so that no digits are lost if there are more halvings than needed.
void LinearFlow::advance(std::span<double> values, double duration) {
  std::ranges::copy(values, evaluator_.values.begin());
  evaluator_.run(tape_);
  const auto size = static_cast<Eigen::Index>(moving_.size());
  const auto entry = [&](Eigen::Index row, Eigen::Index column) {
    return evaluator_.values[entries_[row * (size + 2) + column]];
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

  for (Eigen::Index row = 0; row < size && is_typed_; ++row) generator_(row, size) = entry(row, size + 1);

  // So many halvings bring the norm under 1/8, where ten terms of the series reach full precision.
  const int halvings = norm > 0 && std::isfinite(norm) ? std::max(std::ilogb(norm) + std::ilogb(duration) + 5, 0) : 0;
  generator_ *= std::ldexp(duration, -halvings);
  exp_minus_one_.setZero(size, size + 1);
  for (int power = 10; power >= 1; --power) {
    multiply(generator_, exp_minus_one_, product_);
    exp_minus_one_ = (generator_ + product_) / power;
  }
  if (is_typed_) {
    propagate(values, halvings);
    return;
  }
  for (int doubling = 0; doubling < halvings; ++doubling) {
    multiply(exp_minus_one_, exp_minus_one_, product_);
    exp_minus_one_ = 2 * exp_minus_one_ + product_;
  }
  for (Eigen::Index row = 0; row < size; ++row) values[moving_[row]] += exp_minus_one_(row, size);
}

// Adding a change to the start cannot give a value that has decayed to 10^-20 of it. A typed model's errors are
// relative to each value, so there the last column is b, and x(t) = exp(A t) x(0) + (exp(A t) - 1) b / A. Only the
// diagonals of exp and exp - 1 differ, and each of their entries is taken from the one that is smaller.
void LinearFlow::propagate(std::span<double> values, int doublings) {
  const Eigen::Index size = exp_minus_one_.rows();
  Eigen::MatrixXd& off_diagonal = exp_minus_one_;
  Eigen::VectorXd minus_one = exp_minus_one_.diagonal();
  Eigen::VectorXd diagonal = Eigen::VectorXd::Ones(size + 1);
  diagonal.head(size) += minus_one;
  off_diagonal.diagonal().setZero();
  for (int doubling = 0; doubling < doublings; ++doubling) square(off_diagonal, diagonal, minus_one, product_);
  // The evaluator still holds the start.
  for (Eigen::Index row = 0; row < size; ++row) {
    double sum = off_diagonal(row, size);
    for (Eigen::Index column = 0; column < size; ++column) {
      const double start = evaluator_.values[moving_[column]];
      if (start != 0) sum += (row == column ? diagonal[row] : off_diagonal(row, column)) * start;
    }
    values[moving_[row]] = sum;
  }
}

}  // namespace carom::hybrid
