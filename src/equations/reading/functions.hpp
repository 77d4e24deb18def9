#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "equations/chart.hpp"

namespace carom::equations {

/// An operator or a function that formulas may use, and how it is made of the graph's operations.
struct BuiltInFunction {
  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Node (*make)(std::span<const Node> arguments);
  /// So many of its first arguments must be conditions.
  std::size_t conditions = 0;
  bool gives_condition = false;
};

std::span<const BuiltInFunction> built_in_functions();

}  // namespace carom::equations
