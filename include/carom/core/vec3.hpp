#pragma once

#include <array>

namespace carom {

/// A point or a direction. In two dimensions the last component is zero.
using Vec3 = std::array<double, 3>;

}  // namespace carom
