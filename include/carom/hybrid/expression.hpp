#pragma once

#include <memory>
#include <utility>

#include "carom/core/export.hpp"

namespace carom::hybrid {

/// A formula of a model's parameters and variables. Arithmetic on these records what is to be computed, and Carom
/// derives the Taylor recurrences from the record.
class CAROM_API Expr {
 public:
  /// Implicit, so that numbers can stand in formulas.
  Expr(double number = 0);

  /// Private to the library.
  struct Node;
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  [[nodiscard]] const Node& node() const { return *node_; }

 private:
  std::shared_ptr<const Node> node_;
};

CAROM_API Expr operator-(const Expr& a);
CAROM_API Expr operator+(const Expr& a, const Expr& b);
CAROM_API Expr operator-(const Expr& a, const Expr& b);
CAROM_API Expr operator*(const Expr& a, const Expr& b);
CAROM_API Expr operator/(const Expr& a, const Expr& b);

CAROM_API Expr sin(const Expr& a);
CAROM_API Expr cos(const Expr& a);
CAROM_API Expr exp(const Expr& a);

/// A step ends, without an event, wherever `a` changes its sign.
CAROM_API Expr abs(const Expr& a);

/// These have no series at zero. A member fails if an argument that moves gets there.
CAROM_API Expr log(const Expr& a);
CAROM_API Expr sqrt(const Expr& a);

/// `base` must be positive, unless `exponent` is a whole number.
CAROM_API Expr pow(const Expr& base, const Expr& exponent);

}  // namespace carom::hybrid
