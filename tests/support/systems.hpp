#pragma once

#include <string>

#include "carom/scenario/scenario.hpp"

namespace carom::test {

inline ParticleSystem system_of(const std::string& toml) {
  return Scenario::parse("t_end = 0\n" + toml).particle_system();
}

}  // namespace carom::test
