#pragma once

#include <string>
#include <string_view>

namespace carom {

/// Reduces a heading to lower case without spaces, punctuation or a unit in brackets, and shortens the words for
/// position, velocity and spin. So "V_x (m/s)" and "velocity x" both become "vx", and "omega_z" becomes "wz".
std::string plain_heading(std::string_view heading);

}  // namespace carom
