#pragma once

#include <optional>

#include "hybrid/program.hpp"

namespace carom::hybrid {

/// The degree of the motion, if it is a polynomial on which no gap is more than quadratic.
std::optional<int> polynomial_degree(const Program& program);

}  // namespace carom::hybrid
