#pragma once

#include <vector>

#include "equations/reading/declarations.hpp"
#include "equations/typed_model.hpp"

namespace carom::equations {

struct ShapeFormulas {
  /// Its `outputs` have no names yet.
  Drawing::Shape shape;
  /// The formulas for those outputs, indexed as [mode][output].
  std::vector<std::vector<NodeId>> numbers;
};

/// Reads a [[shape]]. Throws InputError.
ShapeFormulas read_shape(const Setting& table, Declarations& declared, Chart& chart);

}  // namespace carom::equations
